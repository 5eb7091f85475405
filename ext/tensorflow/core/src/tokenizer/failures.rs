//! The library panics on some damaged files, and a panic would print and then end Ruby.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::stack::on_large_stack;

thread_local! {
    static QUIET: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on the spare stack. Gives the message of its error or of its panic.
pub fn caught<T>(work: impl FnOnce() -> tokenizers::Result<T>) -> Result<T, String> {
    install_hook();
    QUIET.set(true);
    let outcome = on_large_stack(|| Ok(panic::catch_unwind(AssertUnwindSafe(work))));
    QUIET.set(false);
    match outcome.map_err(|error| error.to_string())? {
        Ok(result) => result.map_err(|error| error.to_string()),
        Err(panic) => Err(match panic.downcast::<String>() {
            Ok(message) => *message,
            Err(_) => "the tokenizer's parts do not fit together".to_owned(),
        }),
    }
}

/// Panics anywhere else are still printed.
fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !QUIET.get() {
                print(panic);
            }
        }));
    });
}
