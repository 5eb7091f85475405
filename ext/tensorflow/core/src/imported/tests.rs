//! Runs the functions of the models in test/fixtures in each of their forms.

use std::sync::atomic::AtomicBool;
use std::sync::Arc;

use prost::Message;

use super::body::Reader;
use super::library::{Imported, Library};
use super::program::Program;
use super::run::Run;
use crate::error::Code;
use crate::proto::graph::GraphDef;
use crate::proto::ops::FunctionAttr;
use crate::proto::saved_model::SavedModel;
use crate::proto::Bytes;
use crate::testing::{
    assert_fails, damage, fixture, floats, floats_in, for_each_seed, registry, tensorflow,
};
use crate::tf::call::Call;
use crate::tf::dtype::DType;
use crate::tf::execute::{execute, Options};

fn graph_of(model: &str) -> Bytes {
    let file = fixture(&format!("models/{model}/saved_model.pb"));
    let mut model = SavedModel::decode(&file[..]).unwrap();
    model.meta_graphs.remove(0).graph_def
}

/// The functions that the graph's own nodes call.
fn entry_points(graph: &Bytes) -> Vec<String> {
    let nodes = GraphDef::decode(graph.clone()).unwrap().node;
    let attrs = nodes.iter().filter_map(|node| node.attr.get("f"));
    let names = |attr: &Bytes| FunctionAttr::decode(attr.clone()).unwrap().names();
    attrs.flat_map(names).collect()
}

fn plan(library: &Library, name: &str) -> Option<Program> {
    Program::plan(Reader::new(library, tensorflow(), registry()), name)
}

/// The signature of "churn" that adds up a vector.
fn total() -> (Library, String) {
    let graph = graph_of("churn");
    let library = Library::read(&graph).unwrap();
    let takes_floats =
        |name: &String| plan(&library, name).is_some_and(|p| p.argument_dtypes == [DType::FLOAT]);
    let name = entry_points(&graph).into_iter().find(takes_floats).unwrap();
    (library, name)
}

#[test]
fn a_program_that_stops_after_each_step_gives_what_tensorflow_does() {
    let (library, name) = total();
    let input = floats(&[1.0, 2.0, 4.0]);
    let function = library.import(&name, &mut Imported::new()).unwrap();
    function.register(tensorflow()).unwrap();
    let call = Call::new(Arc::clone(&function.signature), Some(function));
    let wanted = execute(tensorflow(), &call, &[&input], Options::default()).unwrap();

    let program = plan(&library, &name).unwrap();
    let mut run = Run::new(&program);
    run.set_argument(0, input.to_host().unwrap());
    assert_fails(run.outputs(), Code::InvalidArgument, "has not ended");
    while !run.advance(tensorflow(), &AtomicBool::new(true)).unwrap() {}
    assert_eq!(floats_in(&wanted[0]), [7.0]);
    assert_eq!(run.outputs().unwrap()[0].elements::<f32>(), [7.0]);
}

#[test]
fn two_loads_of_one_file_share_no_name() {
    let import = || {
        let (library, name) = total();
        library.import(&name, &mut Imported::new()).unwrap()
    };
    assert_ne!(import().name(), import().name());
}

#[test]
fn saving_restoring_and_xla_are_left_to_tensorflow() {
    tensorflow();
    let graph = graph_of("compiled");
    let library = Library::read(&graph).unwrap();
    let names = entry_points(&graph);
    assert_eq!(names.len(), 3);
    assert!(names.iter().all(|name| plan(&library, name).is_none()));
}

#[test]
fn a_damaged_graph_is_planned_or_refused() {
    tensorflow();
    let graph = graph_of("churn");
    let names = entry_points(&graph);
    for_each_seed(
        |random| match Library::read(&damage(random, &graph).into()) {
            Ok(library) => names.iter().for_each(|name| drop(plan(&library, name))),
            refused => assert_fails(refused, Code::DataLoss, "damaged"),
        },
    );
}
