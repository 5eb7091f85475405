//! What a variable's handle refers to, and how that is carried across `fork`.
//!
//! A child's context has a new resource manager. Reads would still reach the parent's variable, but
//! an assignment or XLA would look it up there, find nothing and quietly use another. So the child
//! makes a replacement, which shares the buffer.

use std::cell::OnceCell;
use std::sync::Arc;

use super::attr::Attr;
use super::call::Call;
use super::context::Context;
use super::dtype::DType;
use super::execute::execute_once;
use super::handle::Handle;
use super::registry::Registry;
use super::shape::PartialShape;
use crate::error::{invalid, Result};
use crate::host_ops::VariableValue;

pub struct Variable {
    pub dtype: DType,
    pub shape: PartialShape,
    pub value: VariableValue,
    /// Whether other handles may refer to it too.
    pub is_shared: bool,
    /// The VarHandleOp that made it.
    create: Call,
    home: &'static Context,
    replacement: OnceCell<Box<Replacement>>,
}

/// The same variable in a later context.
struct Replacement {
    handle: Handle,
    variable: Variable,
}

impl Variable {
    pub fn new(create: Call, home: &'static Context, is_shared: bool) -> Result<Self> {
        let attr = |name| create.named_attr(name).cloned();
        let (Some(Attr::Type(dtype)), Some(Attr::Shape(shape))) = (attr("dtype"), attr("shape"))
        else {
            return Err(invalid!("{} makes no variable", create.signature.name));
        };
        Ok(Self {
            dtype,
            shape,
            value: match is_shared {
                true => VariableValue::in_tensorflow(),
                false => VariableValue::unassigned(dtype),
            },
            is_shared,
            create,
            home,
            replacement: OnceCell::new(),
        })
    }

    /// The handle for a kernel in `context`, given the one that `create` returned. The value is
    /// behind it from now on.
    pub fn handle_for_kernel<'a>(
        &'a self,
        context: &'static Context,
        own: &'a Handle,
        registry: impl Fn() -> Result<Arc<Registry>>,
    ) -> Result<&'a Handle> {
        let handle = self.handle_in(context, own, &registry)?;
        self.value.hand_over(|value| {
            let assign = self.call("AssignVariableOp", &*registry()?)?;
            execute_once(context, &assign, &[handle, &Handle::new(value)?]).map(drop)
        })?;
        Ok(handle)
    }

    fn handle_in<'a>(
        &'a self,
        context: &'static Context,
        own: &'a Handle,
        registry: impl FnOnce() -> Result<Arc<Registry>>,
    ) -> Result<&'a Handle> {
        if std::ptr::eq(self.home, context) {
            return Ok(own);
        }
        if let Some(later) = self.replacement.get() {
            return later.variable.handle_in(context, &later.handle, registry);
        }
        let handle = self.copy_into(context, own, &*registry()?)?;
        let variable = Self::new(self.create.clone(), context, true)?;
        let later = self
            .replacement
            .get_or_init(|| Box::new(Replacement { handle, variable }));
        Ok(&later.handle)
    }

    fn copy_into(&self, context: &Context, own: &Handle, registry: &Registry) -> Result<Handle> {
        let run = |context, name, inputs: &[&Handle]| {
            execute_once(context, &self.call(name, registry)?, inputs)
        };
        let has_value = |context, handle| -> Result<bool> {
            let answer = run(context, "VarIsInitializedOp", &[handle])?.remove(0);
            Ok(answer.to_host()?.bytes() == [1])
        };
        let copy = execute_once(context, &self.create, &[])?.remove(0);
        // Another handle with the same shared_name may have come first.
        if has_value(self.home, own)? && !has_value(context, &copy)? {
            let value = run(self.home, "ReadVariableOp", &[own])?.remove(0);
            run(context, "AssignVariableOp", &[&copy, &value])?;
        }
        Ok(copy)
    }

    fn call(&self, op: &str, registry: &Registry) -> Result<Call> {
        let mut call = Call::new(Arc::new(registry.signature(op)?), None);
        if let Some(index) = call.signature.attr_index("dtype") {
            call.attrs[index] = Some(Attr::Type(self.dtype));
        }
        Ok(call)
    }
}
