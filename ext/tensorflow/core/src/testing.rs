//! What the tests share.

use std::io::{Read, Write};
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::{env, fs};

use bytemuck::Pod;
pub use fastrand::Rng;

use crate::error::{Code, Error, Result};
use crate::host::HostTensor;
use crate::tf::attr::Attr;
use crate::tf::call::Call;
use crate::tf::context::Context;
use crate::tf::dtype::DType;
use crate::tf::handle::Handle;
use crate::tf::registry::Registry;

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");
const DEFAULT_SEEDS: u64 = 200;

/// Checks a property once for each seed, and names the seed that fails. `SEEDS` sets how many.
pub fn for_each_seed(check: impl Fn(&mut Rng)) {
    let count = env::var("SEEDS").map_or(DEFAULT_SEEDS, |count| count.parse().unwrap());
    for seed in 0..count {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| check(&mut Rng::with_seed(seed)))) {
            eprintln!("failed with seed {seed}");
            resume_unwind(panic);
        }
    }
}

pub fn random_bytes(random: &mut Rng, length: usize) -> Vec<u8> {
    (0..length).map(|_| random.u8(..)).collect()
}

/// A copy that is cut short, or has a few bytes overwritten.
pub fn damage(random: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    if random.u8(..4) == 0 {
        copy.truncate(random.usize(..bytes.len()));
        return copy;
    }
    for _ in 0..random.usize(1..=4) {
        let choices = [0, 0xff, random.u8(..)];
        copy[random.usize(..bytes.len())] = random.choice(choices).unwrap();
    }
    copy
}

/// The code and the message of a call that must fail.
#[track_caller]
pub fn failure<T>(result: Result<T>) -> (Code, String) {
    match result {
        Err(Error::Status(code, message)) => (code, message),
        Err(other) => panic!("expected a status, got {other:?}"),
        Ok(_) => panic!("expected a failure"),
    }
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, code: Code, words: &str) {
    let (found, message) = failure(result);
    assert_eq!(found, code, "{message}");
    assert!(message.contains(words), "{words:?} is not in {message:?}");
}

/// A file in test/fixtures, which the Ruby tests share.
pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(PROJECT).join("test/fixtures").join(name)
}

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(fixture_path(name)).unwrap()
}

/// A new folder, which is deleted when this is dropped.
pub struct Folder(PathBuf);

impl Folder {
    pub fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let number = COUNT.fetch_add(1, Relaxed);
        let name = format!("tensorflow-core-{}-{number}", std::process::id());
        let path = env::temp_dir().join(name);
        fs::create_dir(&path).unwrap();
        Self(path)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// What `work` returns in a forked child.
///
/// # Safety
/// `work` must need no lock but malloc's, since another test's thread may hold any other.
pub unsafe fn in_child<T: Pod>(work: impl FnOnce() -> T) -> T {
    crate::process::watch_forks();
    let (mut reader, mut writer) = std::io::pipe().unwrap();
    let child = libc::fork();
    assert!(child >= 0, "cannot fork");
    if child == 0 {
        if let Ok(answer) = catch_unwind(AssertUnwindSafe(work)) {
            let _ = writer.write_all(bytemuck::bytes_of(&answer));
        }
        libc::_exit(0);
    }
    drop(writer);
    let mut answer = T::zeroed();
    let read = reader.read_exact(bytemuck::bytes_of_mut(&mut answer));
    libc::waitpid(child, std::ptr::null_mut(), 0);
    read.expect("the child gave no answer");
    answer
}

/// The library that the variable names, or else the one that `bin/setup` has put in vendor/.
fn library_path(variable: &str, file: &str) -> PathBuf {
    if let Some(path) = env::var_os(variable) {
        return path.into();
    }
    let folders = fs::read_dir(Path::new(PROJECT).join("vendor"));
    let folders = folders.into_iter().flatten().flatten();
    let paths = folders.map(|folder| folder.path().join(file));
    let newest = paths.filter(|path| path.exists()).max();
    newest.unwrap_or_else(|| panic!("{file} was not found; run `rake test:rust`"))
}

/// Loads TensorFlow, once.
pub fn tensorflow() -> &'static Context {
    static CONTEXT: LazyLock<&Context> = LazyLock::new(|| {
        let path = library_path("TENSORFLOW_LIBRARY", "libtensorflow_cc.so.2");
        assert_eq!(crate::tf::library::load(path.as_os_str()).unwrap(), None);
        Context::new(1, false).unwrap()
    });
    *CONTEXT
}

pub fn load_litert() {
    let path = library_path("LITERT_LIBRARY", "libLiteRt.so");
    assert_eq!(crate::lite::load(path.as_os_str()), None);
}

pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
        tensorflow();
        Registry::read().unwrap()
    });
    &REGISTRY
}

/// One of TensorFlow's ops, with these attrs set.
pub fn call(op: &str, attrs: &[(&str, Attr)]) -> Call {
    let mut call = Call::new(Arc::new(registry().signature(op).unwrap()), None);
    for (name, attr) in attrs {
        let index = call.signature.attr_index(name).unwrap();
        call.attrs[index] = Some(attr.clone());
    }
    call
}

pub fn host<T: Pod>(dtype: DType, dims: &[i64], elements: &[T]) -> HostTensor {
    tensorflow();
    HostTensor::from_bytes(bytemuck::cast_slice(elements), dtype, dims).unwrap()
}

/// A float vector.
pub fn floats(elements: &[f32]) -> Handle {
    let dims = [elements.len() as i64];
    Handle::new(&host(DType::FLOAT, &dims, elements)).unwrap()
}

pub fn floats_in(handle: &Handle) -> Vec<f32> {
    handle.to_host().unwrap().elements().to_vec()
}
