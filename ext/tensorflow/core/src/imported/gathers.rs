//! Turns each `ResourceGather` of a function into a read and a plain gather.
//!
//! That op wants a variable's buffer to itself. It would copy the whole table in each forked child,
//! and make every later read of the variable copy it too.

use super::library::decode;
use crate::error::Result;
use crate::host::HostTensor;
use crate::proto::graph::{Attrs, FunctionDef, NodeDef};
use crate::proto::ops::AttrValue;
use crate::tf::attr::Attr;
use crate::tf::dtype::DType;

pub(super) fn make_plain(function: &mut FunctionDef) -> Result<()> {
    let mut added = Vec::new();
    for node in &mut function.node_def {
        if node.op == "ResourceGather" {
            added.extend(rewrite(node)?.into_iter().flatten());
        }
    }
    function.node_def.extend(added);
    Ok(())
}

/// Gives the two nodes that the gather then needs. An odd one is left as it is.
fn rewrite(gather: &mut NodeDef) -> Result<Option<[NodeDef; 2]>> {
    let batch_dims = match gather.attr.get("batch_dims") {
        Some(bytes) => Attr::decode(&decode::<AttrValue>(bytes)?).and_then(|own| own.as_int()),
        None => Some(0),
    };
    let (Some(axis @ 0..), Some(dtype), [handle, indices, waits @ ..]) = (
        batch_dims,
        gather.attr.get("dtype").cloned(),
        &gather.input[..],
    ) else {
        return Ok(None);
    };
    let encoded = |attr: Attr| attr.encode().into();
    let axis = HostTensor::from_bytes(&axis.to_ne_bytes(), DType::INT64, &[])?;
    let node = |suffix: &str, op: &str, input: Vec<String>, attr: Attrs| NodeDef {
        name: format!("{}/{suffix}", gather.name),
        op: op.into(),
        input,
        attr,
        ..NodeDef::default()
    };
    let read_inputs = [handle].into_iter().chain(waits).cloned().collect();
    let read_attrs = [("dtype".into(), dtype.clone())].into();
    let read = node("whole_table", "ReadVariableOp", read_inputs, read_attrs);
    let axis_attrs = [
        ("dtype".into(), encoded(Attr::Type(DType::INT64))),
        ("value".into(), encoded(Attr::tensor(&axis)?)),
    ];
    let axis = node("table_axis", "Const", Vec::new(), axis_attrs.into());

    gather.op = "GatherV2".into();
    gather.input = vec![
        format!("{}:value:0", read.name),
        indices.clone(),
        format!("{}:output:0", axis.name),
    ];
    let attrs = &mut gather.attr;
    attrs.retain(|name, _| ["batch_dims", "Tindices"].contains(&name.as_str()));
    attrs.insert("Tparams".into(), dtype);
    attrs.insert("Taxis".into(), encoded(Attr::Type(DType::INT64)));
    Ok(Some([read, axis]))
}
