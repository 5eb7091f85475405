//! TensorFlow's gRPC runtime: a worker's server, and a context that reaches workers.

use std::sync::mpsc;
use std::time::Duration;

use super::api::c;
use super::context::Context;
use super::status::checked;
use crate::error::{Code, Error, Result};

/// The server ends with the process: TensorFlow cannot stop one, and deleting one aborts.
pub fn serve(server_def: &[u8]) -> Result<()> {
    // SAFETY: the bytes outlive the call that reads them.
    unsafe {
        let server = checked(|status| {
            c!(TF_NewServer(
                server_def.as_ptr().cast(),
                server_def.len(),
                status
            ))
        })?;
        checked(|status| c!(TF_ServerStart(server, status)))
    }
}

/// Joins with a new context, since a context that joins loses its variables.
///
/// TensorFlow waits forever for a silent peer, so it waits on a thread that we can abandon.
pub fn join(server_def: Vec<u8>, threads: i32, timeout: Duration) -> Result<&'static Context> {
    const KEEP_ALIVE_SECONDS: i32 = 0;
    let context = Context::new(threads, true)?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let (bytes, length) = (server_def.as_ptr().cast(), server_def.len());
        // SAFETY: the context is never deleted, and the bytes outlive the call.
        let joined = checked(|status| unsafe {
            c!(TFE_ContextSetServerDef(
                context.raw,
                KEEP_ALIVE_SECONDS,
                bytes,
                length,
                status
            ))
        });
        sender.send(joined.map_err(|error| error.to_string())).ok();
    });
    match receiver.recv_timeout(timeout) {
        Ok(joined) => joined
            .map(|()| context)
            .map_err(|message| Error::Status(Code::Unavailable, message)),
        Err(_) => Err(Error::Status(
            Code::DeadlineExceeded,
            "the workers did not answer".into(),
        )),
    }
}
