//! Compares each row of the table with TensorFlow's kernel. Whenever a row answers, the kernel must
//! succeed and agree, so a row that fails to decline bad input fails too.

mod cases;
mod halves;
mod rounding;
mod values;

use std::cell::Cell;
use std::sync::Arc;

use self::cases::Case;
use self::rounding::agree_to_rounding;
use super::table::{Row, ROWS};
use super::{Arguments, Outcome, MAX_ELEMENTS};
use crate::host::HostTensor;
use crate::testing::{for_each_seed, host, registry, tensorflow};
use crate::tf::attr::Attr;
use crate::tf::call::Call;
use crate::tf::dtype::DType;
use crate::tf::execute::{execute, Options};
use crate::tf::handle::Handle;
use crate::tf::registry::{ArgType, Signature};

fn plain_dtypes() -> impl Iterator<Item = DType> {
    DType::all().filter(|dtype| dtype.is_plain())
}

fn signature(op: &str) -> Arc<Signature> {
    Arc::new(registry().signature(op).unwrap())
}

/// `None` if the op's definition refuses the dtypes.
fn bind(signature: &Arc<Signature>, case: &Case) -> Option<Call> {
    let mut call = Call::new(Arc::clone(signature), None);
    for (name, attr) in &case.attrs {
        call.attrs[signature.attr_index(name).unwrap()] = Some(attr.clone());
    }
    let mut inputs = case.inputs.iter();
    for arg in &signature.inputs {
        for input in inputs.by_ref().take(call.arg_len(arg)) {
            match arg.dtype {
                ArgType::Attr(index) => call.attrs[index] = Some(Attr::Type(input.dtype())),
                _ if arg.fixed_dtype() != Some(input.dtype()) => return None,
                _ => {}
            }
        }
    }
    call.validate().is_ok().then_some(call)
}

fn on_host(call: &Call, inputs: &[HostTensor]) -> Option<Vec<HostTensor>> {
    let inputs = Vec::from_iter(inputs);
    let kernel = call.signature.host_kernel?;
    Some(match kernel.run(&Arguments::new(call, &inputs)?)? {
        Outcome::Tensor(output) => vec![output],
        Outcome::Pair(outputs) => outputs.to_vec(),
        Outcome::Nothing => Vec::new(),
    })
}

fn on_tensorflow(call: &Call, inputs: &[HostTensor]) -> Result<Vec<HostTensor>, String> {
    let handles = Vec::from_iter(inputs.iter().map(|input| Handle::new(input).unwrap()));
    let outputs = execute(
        tensorflow(),
        call,
        &Vec::from_iter(&handles),
        Options::default(),
    );
    let outputs = outputs.map_err(|error| error.to_string())?;
    Ok(outputs.iter().map(|own| own.to_host().unwrap()).collect())
}

/// Returns whether the row answered.
fn compare(signature: &Arc<Signature>, case: &Case) -> bool {
    let Some(call) = bind(signature, case) else {
        return false;
    };
    let Some(ours) = on_host(&call, &case.inputs) else {
        return false;
    };
    let describe = || {
        let inputs = Vec::from_iter(case.inputs.iter().map(values::describe));
        let attrs = case
            .attrs
            .iter()
            .map(|(name, attr)| (name, attr.to_proto()));
        format!(
            "{} of {inputs:#?} with {:?}",
            signature.name,
            Vec::from_iter(attrs)
        )
    };
    let theirs = on_tensorflow(&call, &case.inputs);
    let theirs = theirs.unwrap_or_else(|error| panic!("{}: {error}", describe()));
    assert_eq!(ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(&theirs) {
        let agree = (ours.dtype(), ours.dims()) == (theirs.dtype(), theirs.dims())
            && (ours.bytes() == theirs.bytes() || agree_to_rounding(&call, case, ours, theirs));
        assert!(
            agree,
            "{}\nours:   {}\ntheirs: {}",
            describe(),
            values::describe(ours),
            values::describe(theirs)
        );
    }
    true
}

fn check_with_random_cases(row: &Row) {
    let signature = signature(row.name);
    let mut answered_dtypes = 0;
    for dtype in plain_dtypes() {
        let (cases, answers) = (Cell::new(0), Cell::new(0));
        for_each_seed(|random| {
            let case = cases::random(random, row.name, dtype);
            cases.set(cases.get() + 1);
            answers.set(answers.get() + usize::from(compare(&signature, &case)));
        });
        // A row that declined nearly everything would pass without having been tested.
        let (cases, answers) = (cases.get(), answers.get());
        let is_tested = answers == 0 || answers * 5 >= cases;
        assert!(is_tested, "{} of {dtype}: {answers} of {cases}", row.name);
        answered_dtypes += usize::from(answers > 0);
    }
    assert!(answered_dtypes > 0, "{} never answers", row.name);
}

#[test]
fn each_row_agrees_with_its_kernel_on_any_dtype_shape_and_values() {
    let fails = |row: &&Row| std::panic::catch_unwind(|| check_with_random_cases(row)).is_err();
    let failed = Vec::from_iter(ROWS.iter().filter(fails).map(|row| row.name));
    assert!(failed.is_empty(), "{failed:?} differ");
}

/// A kernel has separate code for whole vector registers, for what is left over, and for a scalar
/// on either side, so each pair of values meets all of those.
fn check_with_edge_values(row: &Row) {
    const LENGTH: i64 = 19;
    let signature = signature(row.name);
    let shapes: [[&[i64]; 2]; 3] = [[&[LENGTH], &[LENGTH]], [&[LENGTH], &[]], [&[], &[LENGTH]]];
    for dtype in plain_dtypes() {
        let edges = values::edges(dtype);
        let filled = |edge: &[u8], dims: &[i64]| {
            host(
                dtype,
                dims,
                &edge.repeat(dims.iter().product::<i64>() as usize),
            )
        };
        for x in &edges {
            if signature.inputs.len() == 1 {
                for case in cases::of_one_operand(row.name, filled(x, &[LENGTH])) {
                    compare(&signature, &case);
                }
                continue;
            }
            for y in &edges {
                for [x_dims, y_dims] in shapes {
                    compare(
                        &signature,
                        &Case::of([filled(x, x_dims), filled(y, y_dims)]),
                    );
                }
            }
        }
    }
}

#[test]
fn each_elementwise_row_has_its_kernels_bits_for_every_pair_of_edge_values() {
    let fails = |row: &&Row| std::panic::catch_unwind(|| check_with_edge_values(row)).is_err();
    let elementwise = ROWS.iter().filter(|row| cases::is_elementwise(row));
    let failed = Vec::from_iter(elementwise.filter(fails).map(|row| row.name));
    assert!(failed.is_empty(), "{failed:?} differ");
}

#[test]
fn ordinary_special_values_need_no_library() {
    let specials = [f32::NAN, f32::INFINITY, -0.0, 0.0, f32::MAX];
    let x = host(DType::FLOAT, &[5], &specials);
    for op in ["AddV2", "Mul", "Div", "Less", "Equal"] {
        assert!(
            compare(&signature(op), &Case::of([x.clone(), x.clone()])),
            "{op}"
        );
    }
}

#[test]
fn the_limit_is_on_the_result() {
    let zeros = |dims: &[i64]| {
        let count = dims.iter().product::<i64>() as usize;
        host(DType::FLOAT, dims, &vec![0_f32; count])
    };
    let add = signature("AddV2");
    let limit = MAX_ELEMENTS as i64;
    assert!(compare(&add, &Case::of([zeros(&[limit]), zeros(&[])])));
    assert!(!compare(&add, &Case::of([zeros(&[limit + 1]), zeros(&[])])));
    assert!(!compare(&add, &Case::of([zeros(&[limit]), zeros(&[2, 1])])));
}
