//! What the extension needs from the gem's Ruby code, which registers it once, as it loads.

use std::sync::OnceLock;

use magnus::value::{Opaque, ReprValue};
use magnus::{Error, ExceptionClass, RClass, RHash, Ruby, Symbol, TryConvert, Value};
use tensorflow_core::error::Code;
use tensorflow_core::tf::FAILURES;

static HOOKS: OnceLock<Hooks> = OnceLock::new();

pub struct Hooks {
    runtime: Opaque<Value>,
    scopes: Opaque<Value>,
    guards: Opaque<Value>,
    conversion: Opaque<Value>,
    variable_class: Opaque<RClass>,
    library_error: Opaque<ExceptionClass>,
    status_errors: Vec<(Code, Opaque<ExceptionClass>)>,
}

/// The keys are listed in sig/internal/native.rbs. Only the first registration counts.
pub fn register(ruby: &Ruby, given: RHash) -> Result<(), Error> {
    let errors: RHash = given.fetch(ruby.sym_new("status_errors"))?;
    let mut status_errors = Vec::new();
    for code in FAILURES {
        status_errors.push((code, keep(ruby, errors, &code.to_string())?));
    }
    let hooks = Hooks {
        runtime: keep(ruby, given, "runtime")?,
        scopes: keep(ruby, given, "scopes")?,
        guards: keep(ruby, given, "guards")?,
        conversion: keep(ruby, given, "conversion")?,
        variable_class: keep(ruby, given, "variable_class")?,
        library_error: keep(ruby, given, "library_error")?,
        status_errors,
    };
    HOOKS.get_or_init(|| hooks);
    Ok(())
}

fn keep<T: ReprValue + TryConvert>(
    ruby: &Ruby,
    hash: RHash,
    key: &str,
) -> Result<Opaque<T>, Error> {
    let object: T = hash.fetch(ruby.sym_new(key))?;
    // From now on the garbage collector neither frees nor moves it.
    ruby.gc_register_mark_object(object);
    Ok(object.into())
}

pub fn get(ruby: &Ruby) -> Result<&'static Hooks, Error> {
    let message = "the extension was loaded without the rest of the tensorflow gem";
    HOOKS
        .get()
        .ok_or_else(|| Error::new(ruby.exception_load_error(), message))
}

impl Hooks {
    /// Loads the library if need be, and makes this process's context.
    pub fn start_runtime(&self, ruby: &Ruby) -> Result<(), Error> {
        let _: Value = ruby.get_inner(self.runtime).funcall("start", ())?;
        Ok(())
    }

    pub fn current_scope(&self, ruby: &Ruby) -> Result<Value, Error> {
        ruby.get_inner(self.scopes).funcall("current", ())
    }

    /// Which calls of this op Ruby must check before they run: true, false, or an Array of dtypes.
    pub fn guarded_calls(&self, ruby: &Ruby, op: Symbol) -> Result<Value, Error> {
        ruby.get_inner(self.guards).funcall("coverage", (op,))
    }

    /// Whether it is something that only Ruby can convert, such as a Numo array.
    pub fn is_foreign(&self, ruby: &Ruby, value: Value) -> Result<bool, Error> {
        ruby.get_inner(self.conversion)
            .funcall("foreign?", (value,))
    }

    /// Converts a foreign value, or Arrays that hold some. `dtype` is a Symbol or nil.
    pub fn convert_foreign(&self, ruby: &Ruby, value: Value, dtype: Value) -> Result<Value, Error> {
        ruby.get_inner(self.conversion)
            .funcall("foreign", (value, dtype))
    }

    pub fn is_variable(&self, ruby: &Ruby, value: Value) -> bool {
        value.is_kind_of(ruby.get_inner(self.variable_class))
    }

    pub fn library_error(&self, ruby: &Ruby) -> ExceptionClass {
        ruby.get_inner(self.library_error)
    }

    pub fn status_error(&self, ruby: &Ruby, code: Code) -> ExceptionClass {
        let mut classes = self.status_errors.iter();
        match classes.find(|(listed, _)| *listed == code) {
            Some(&(_, class)) => ruby.get_inner(class),
            None => self.status_error(ruby, Code::Unknown),
        }
    }
}
