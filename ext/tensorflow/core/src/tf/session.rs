//! A session over a serialised graph. Tensors go by name, so TensorFlow itself refuses an unknown
//! one.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use prost::Message;

use super::api::{c, TF_Buffer, TF_DeprecatedSession};
use super::context::config;
use super::handle::Handle;
use super::status::checked;
use super::xla;
use crate::error::{invalid, Result};
use crate::host::HostTensor;
use crate::process::Generation;
use crate::proto::config::{ConfigProto, RunOptions};
use crate::proto::graph::GraphDef;
use crate::proto::Bytes;
use crate::stack::on_large_stack;

pub struct Session {
    raw: *mut TF_DeprecatedSession,
    generation: Generation,
    run_options: Vec<u8>,
}

// SAFETY: a session is made to be run from many threads at once.
unsafe impl Send for Session {}
// SAFETY: as above.
unsafe impl Sync for Session {}

/// The tensors that a run feeds and fetches, and the ops that it runs besides.
pub struct Plan {
    pub feeds: Vec<CString>,
    pub fetches: Vec<CString>,
    pub targets: Vec<CString>,
}

impl Session {
    /// Unlike TF_NewSession, this form needs no TF_Graph, which would hold a second copy of every
    /// weight.
    pub fn new(graph_def: &Bytes, threads: i32) -> Result<Self> {
        let graph_def = xla::make_runnable::<GraphDef>(graph_def)?;
        // The process-wide pool would be dead after a fork.
        let config = ConfigProto {
            use_per_session_threads: true,
            inter_op_parallelism_threads: 1,
            ..config(threads)
        };
        let config = config.encode_to_vec();
        // Ops run on the caller's thread, which halves the time of a small model. Kernels still use
        // the pool.
        let run_options = RunOptions {
            inter_op_thread_pool: -1,
        }
        .encode_to_vec();
        // SAFETY: the options and the bytes outlive the calls that read them.
        on_large_stack(|| unsafe {
            let options = c!(TF_NewSessionOptions());
            let raw = checked(|status| {
                c!(TF_SetConfig(
                    options,
                    config.as_ptr().cast(),
                    config.len(),
                    status
                ))
            })
            .and_then(|()| checked(|status| c!(TF_NewDeprecatedSession(options, status))));
            c!(TF_DeleteSessionOptions(options));
            let session = Self {
                raw: raw?,
                generation: Generation::current(),
                run_options,
            };
            checked(|status| {
                c!(TF_ExtendGraph(
                    session.raw,
                    graph_def.as_ptr().cast(),
                    graph_def.len(),
                    status
                ))
            })?;
            Ok(session)
        })
    }

    pub fn is_inherited(&self) -> bool {
        self.generation.is_inherited()
    }

    pub fn run(&self, plan: &Plan, inputs: &[HostTensor]) -> Result<Vec<Handle>> {
        if self.is_inherited() || inputs.len() != plan.feeds.len() {
            return Err(invalid!(
                "the session is another process's, or the inputs do not match its feeds"
            ));
        }
        let tensors = inputs
            .iter()
            .map(HostTensor::to_library)
            .collect::<Result<Vec<_>>>()?;
        let inputs: Vec<_> = tensors.iter().map(|tensor| tensor.raw).collect();
        let [feeds, fetches, targets] = [&plan.feeds, &plan.fetches, &plan.targets]
            .map(|names| Vec::from_iter(names.iter().map(|name| name.as_ptr())));
        let mut outputs = vec![null_mut(); fetches.len()];
        let options = TF_Buffer {
            data: self.run_options.as_ptr().cast(),
            length: self.run_options.len(),
            data_deallocator: None,
        };
        // SAFETY: each count is its array's length, and each output gets exactly one owner.
        on_large_stack(|| unsafe {
            #[rustfmt::skip]
            checked(|status| c!(TF_Run(
                self.raw, &options,
                feeds.as_ptr(), inputs.as_ptr(), inputs.len() as i32,
                fetches.as_ptr(), outputs.as_mut_ptr(), outputs.len() as i32,
                targets.as_ptr(), targets.len() as i32,
                null(), status,
            )))?;
            // Each output must get its owner before the first failure is returned.
            let handles: Vec<_> = outputs
                .iter()
                .map(|&output| Handle::from_tensor(output))
                .collect();
            handles.into_iter().collect()
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !self.is_inherited() {
            // SAFETY: we own the session, and nothing is running it.
            let _ = checked(|status| unsafe { c!(TF_DeleteDeprecatedSession(self.raw, status)) });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;
    use crate::testing::{assert_fails, call, floats, floats_in};
    use crate::tf::graph::{Graph, Node};
    use crate::tf::{attr::Attr, dtype::DType};

    /// y = -x
    fn negation() -> Session {
        let placeholder = call("Placeholder", &[("dtype", Attr::Type(DType::FLOAT))]);
        let negate = call("Neg", &[("T", Attr::Type(DType::FLOAT))]);
        let mut graph = Graph::default();
        for (name, call, inputs) in [
            ("x", placeholder, vec![]),
            ("y", negate, vec![("x".into(), 0)]),
        ] {
            let node = Node {
                name,
                call: &call,
                inputs: &inputs,
                after: &[],
                device: None,
                own_kernel: false,
            };
            graph.add(&node).unwrap();
        }
        Session::new(&graph.to_graph_def().unwrap().into(), 1).unwrap()
    }

    fn plan(fetch: &std::ffi::CStr) -> Plan {
        Plan {
            feeds: vec![c"x:0".into()],
            fetches: vec![fetch.into()],
            targets: vec![],
        }
    }

    #[test]
    fn a_run_only_borrows_its_inputs() {
        let (session, input) = (negation(), floats(&[1.0, -2.0]));
        let inputs = [input.to_host().unwrap()];
        for _ in 0..2 {
            let outputs = session.run(&plan(c"y:0"), &inputs).unwrap();
            assert_eq!(floats_in(&outputs[0]), [-1.0, 2.0]);
        }
        assert_eq!(floats_in(&input), [1.0, -2.0]);
    }

    #[test]
    fn an_unknown_name_or_a_missing_input_is_refused() {
        let session = negation();
        assert_fails(
            session.run(&plan(c"z:0"), &[floats(&[]).to_host().unwrap()]),
            Code::InvalidArgument,
            "z:0",
        );
        assert_fails(
            session.run(&plan(c"y:0"), &[]),
            Code::InvalidArgument,
            "feeds",
        );
    }
}
