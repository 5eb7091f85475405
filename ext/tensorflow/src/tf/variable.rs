//! Carries a variable across `fork`.
//!
//! A child's context has a new resource manager. Reads would still reach the parent's variable, but an assignment
//! or XLA would look it up there, find nothing and quietly use another. So the child makes a twin, sharing the buffer.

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

pub struct Variable {
    pub dtype: DType,
    pub shape: PartialShape,
    /// The VarHandleOp that made it.
    create: Call,
    home: &'static Context,
    twin: OnceCell<Box<(Handle, Variable)>>,
}

impl Variable {
    pub fn new(create: Call, home: &'static Context) -> Result<Self> {
        let attr = |name| create.signature.attr_index(name).and_then(|index| create.attr(index)).cloned();
        let (Some(Attr::Type(dtype)), Some(Attr::Shape(shape))) = (attr("dtype"), attr("shape")) else {
            return Err(invalid!("{} makes no variable", create.signature.name));
        };
        Ok(Self { dtype, shape, create, home, twin: OnceCell::new() })
    }

    /// The handle to use in `context`, given the one that `create` returned.
    pub fn handle_in<'a>(
        &'a self,
        context: &'static Context,
        own: &'a Handle,
        registry: impl FnOnce() -> Result<Arc<Registry>>,
    ) -> Result<&'a Handle> {
        if std::ptr::eq(self.home, context) {
            return Ok(own);
        }
        if let Some(twin) = self.twin.get() {
            return twin.1.handle_in(context, &twin.0, registry);
        }
        let twin = (self.copy_into(context, own, &*registry()?)?, Self::new(self.create.clone(), context)?);
        Ok(&self.twin.get_or_init(|| Box::new(twin)).0)
    }

    fn copy_into(&self, context: &Context, own: &Handle, registry: &Registry) -> Result<Handle> {
        let run = |context, name, inputs: &[&Handle]| {
            let mut call = Call::new(Arc::new(registry.signature(name)?), None);
            if let Some(index) = call.signature.attr_index("dtype") {
                call.attrs[index] = Some(Attr::Type(self.dtype));
            }
            execute_once(context, &call, inputs)
        };
        let has_value = |context, handle| -> Result<bool> {
            Ok(run(context, "VarIsInitializedOp", &[handle])?[0].to_host()?.bytes() == [1])
        };
        let twin = execute_once(context, &self.create, &[])?.remove(0);
        // Another handle with the same shared_name may have come first.
        if has_value(self.home, own)? && !has_value(context, &twin)? {
            run(context, "AssignVariableOp", &[&twin, &run(self.home, "ReadVariableOp", &[own])?[0]])?;
        }
        Ok(twin)
    }
}
