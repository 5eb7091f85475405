//! Our kernel beside TensorFlow's.

use std::ffi::CString;

use crate::error::{Code, Result};
use crate::host::HostTensor;
use crate::testing::{assert_fails, call, floats_in, for_each_seed, host, Rng};
use crate::tf::graph::{Graph, Node};
use crate::tf::session::{Plan, Session};
use crate::tf::{attr::Attr, dtype::DType};

const INPUTS: usize = 18;
const OUTPUTS: usize = 8;

/// Its inputs are "input0" and so on.
fn lstm_gradient(own_kernel: bool) -> Session {
    let mut graph = Graph::default();
    let inputs = Vec::from_iter((0..INPUTS).map(|place| (format!("input{place}"), 0)));
    let mut add = |name, call, inputs, own_kernel| {
        let node = Node {
            name,
            call: &call,
            inputs,
            after: &[],
            device: None,
            own_kernel,
        };
        graph.add(&node).unwrap();
    };
    for (place, (name, _)) in inputs.iter().enumerate() {
        let dtype = [DType::INT64, DType::FLOAT][place.min(1)];
        let placeholder = call("Placeholder", &[("dtype", Attr::Type(dtype))]);
        add(name, placeholder, &[], false);
    }
    let attrs = [
        ("T", Attr::Type(DType::FLOAT)),
        ("use_peephole", Attr::Bool(false)),
    ];
    add("op", call("BlockLSTMGradV2", &attrs), &inputs, own_kernel);
    Session::new(&graph.to_graph_def().unwrap().into(), 1).unwrap()
}

fn outputs(session: &Session, inputs: &[HostTensor]) -> Result<Vec<(Vec<i64>, Vec<f32>)>> {
    let names = |count, start| {
        let name = |place| CString::new(format!("{start}{place}")).unwrap();
        (0..count).map(name).collect()
    };
    let plan = Plan {
        feeds: names(INPUTS, "input"),
        fetches: names(OUTPUTS, "op:"),
        targets: vec![],
    };
    let found = session.run(&plan, inputs)?;
    Ok(Vec::from_iter(
        found.iter().map(|own| (own.dims().into(), floats_in(own))),
    ))
}

fn random_floats(random: &mut Rng, dims: &[i64]) -> HostTensor {
    let count = dims.iter().product();
    let elements = Vec::from_iter((0..count).map(|_: i64| random.f32() - 0.3));
    host(DType::FLOAT, dims, &elements)
}

fn random_inputs(random: &mut Rng, [steps, batch, features, units]: [i64; 4]) -> Vec<HostTensor> {
    let mut shapes = vec![vec![steps, batch, features]];
    shapes.extend(vec![vec![batch, units]; 2]);
    shapes.push(vec![features + units, 4 * units]);
    shapes.extend(vec![vec![units]; 3]);
    shapes.push(vec![4 * units]);
    shapes.extend(vec![vec![steps, batch, units]; 9]);
    let mut inputs = vec![host(DType::INT64, &[], &[steps])];
    inputs.extend(shapes.iter().map(|dims| random_floats(random, dims)));
    inputs
}

#[test]
fn the_gradients_are_tensorflows() {
    let sessions = [true, false].map(lstm_gradient);
    for_each_seed(|random| {
        let sizes = [4, 6, 20, 20].map(|most| random.i64(1..=most));
        let inputs = random_inputs(random, sizes);
        let [ours, theirs] = sessions.each_ref().map(|own| outputs(own, &inputs));
        for ((our_dims, ours), (dims, theirs)) in ours.unwrap().iter().zip(&theirs.unwrap()) {
            assert_eq!(our_dims, dims);
            for (found, wanted) in ours.iter().zip(theirs) {
                assert!((found - wanted).abs() <= 1e-4 * wanted.abs().max(1.0));
            }
        }
    });
}

#[test]
fn with_no_samples_the_weights_get_zeros() {
    let inputs = random_inputs(&mut Rng::with_seed(1), [2, 0, 3, 1]);
    let found = outputs(&lstm_gradient(true), &inputs).unwrap();
    assert_eq!(found[0], (vec![2, 0, 3], vec![]));
    assert_eq!(found[3], (vec![4, 4], vec![0.0; 16]));
}

#[test]
fn inputs_that_do_not_fit_are_refused() {
    let (session, random) = (lstm_gradient(true), &mut Rng::with_seed(1));
    for place in [3, 4, 9, 17] {
        let mut inputs = random_inputs(random, [2, 2, 2, 2]);
        inputs[place] = random_floats(random, &[2, 3]);
        let words = "an input must have shape";
        assert_fails(outputs(&session, &inputs), Code::InvalidArgument, words);
    }
}
