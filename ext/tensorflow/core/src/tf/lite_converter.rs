//! Google's converter from a SavedModel to a .tflite file, which is inside the TensorFlow library.
//!
//! It has no C API. We call its C++ functions by their mangled names, which spell out the types of
//! their parameters, libstdc++'s strings among them. A build that differs in those lacks the names,
//! and is refused.
//!
//! The converter may abort on a model, and we free nothing that it allocates. Call it only in a
//! process of its own.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use libloading::os::unix::Library;

use super::library;
use super::status::checked;
use crate::c_table::OPEN_FLAGS;
use crate::error::{invalid, Error, Result};
use crate::stack::on_large_stack;

const MODEL_FLAGS: &str = "_ZN6tflite29_ModelFlags_default_instance_E";
const CONVERTER_FLAGS: &str = "_ZN6tflite33_ConverterFlags_default_instance_E";
const NEW_MESSAGE: &str = "_ZNK6google8protobuf11MessageLite3NewEPNS0_5ArenaE";
const PARSE: &str = "_ZN6google8protobuf11MessageLite14ParseFromArrayEPKvi";
const CONVERT: &str = concat!(
    "_ZN10tensorflow35ConvertSavedModelToTFLiteFlatBufferERKN6tflite10ModelFlagsE",
    "RNS0_14ConverterFlagsEPNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
    "PKNS_12quantization17PyFunctionLibraryE"
);

type Message = *mut c_void;
type NewMessage = unsafe extern "C" fn(prototype: Message, arena: *mut c_void) -> Message;
type Parse = unsafe extern "C" fn(Message, bytes: *const u8, length: c_int) -> bool;
type Convert = unsafe extern "C" fn(Message, Message, *mut CxxString, *const c_void) -> AbslStatus;

/// `absl::Status`. C++ returns an object with a destructor through memory, whatever its size. C
/// does that only above 16 bytes, hence the padding.
#[repr(C)]
struct AbslStatus {
    word: usize,
    _padding: MaybeUninit<[usize; 2]>,
}

/// libstdc++'s `std::string`. It must not move, since `data` may point into it.
#[repr(C)]
struct CxxString {
    data: *const u8,
    length: usize,
    short_text: [u8; 16],
}

struct Converter(Library);

/// Takes a serialised `ModelFlags` and `ConverterFlags`, and gives the file.
pub fn convert(model_flags: &[u8], converter_flags: &[u8]) -> Result<Vec<u8>> {
    let path =
        library::path().ok_or_else(|| Error::Library("TensorFlow is not loaded".to_owned()))?;
    // SAFETY: the library is loaded already, so none of its code runs.
    let library = unsafe { Library::open(Some(path), OPEN_FLAGS | libc::RTLD_NOLOAD) };
    let converter = Converter(library.map_err(|error| Error::Library(error.to_string()))?);
    on_large_stack(|| converter.run(model_flags, converter_flags))
}

impl Converter {
    fn run(&self, model_flags: &[u8], converter_flags: &[u8]) -> Result<Vec<u8>> {
        let model_flags = self.message(MODEL_FLAGS, model_flags)?;
        let converter_flags = self.message(CONVERTER_FLAGS, converter_flags)?;
        let mut string = CxxString {
            data: null(),
            length: 0,
            short_text: [0; 16],
        };
        let file = &raw mut string;
        // SAFETY: the function has the type that its name spells, and the string stays in place.
        // A `TF_Status` is an `absl::Status` and no more, and a new one owns nothing.
        unsafe {
            let convert = self.symbol::<Convert>(CONVERT)?;
            (*file).data = (&raw const (*file).short_text).cast();
            let outcome = convert(model_flags, converter_flags, file, null());
            checked(|status| status.cast::<usize>().write(outcome.word))?;
            Ok(std::slice::from_raw_parts((*file).data, (*file).length).to_vec())
        }
    }

    /// The library allocates it, so we need not know its size.
    fn message(&self, prototype: &str, bytes: &[u8]) -> Result<Message> {
        let length = c_int::try_from(bytes.len()).map_err(|_| invalid!("too many flags"))?;
        // SAFETY: as in `run`. The address of a message is also that of its `MessageLite`.
        unsafe {
            let message =
                self.symbol::<NewMessage>(NEW_MESSAGE)?(self.symbol(prototype)?, null_mut());
            if !self.symbol::<Parse>(PARSE)?(message, bytes.as_ptr(), length) {
                return Err(invalid!("the converter cannot read its flags"));
            }
            Ok(message)
        }
    }

    /// # Safety
    /// `T` must be a pointer to what the name stands for.
    unsafe fn symbol<T: Copy>(&self, name: &str) -> Result<T> {
        match self.0.get::<T>(name.as_bytes()) {
            Ok(symbol) => Ok(*symbol),
            Err(_) => Err(Error::Library(format!(
                "this build of TensorFlow {} has no Lite converter that the gem can call; \
                 use the Linux build that `tensorflow-ruby install` brings",
                library::version()
            ))),
        }
    }
}
