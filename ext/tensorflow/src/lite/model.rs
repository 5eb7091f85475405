//! A parsed .tflite file.

use std::collections::BTreeSet;
use std::sync::Arc;

use tensorflow::Code;

use super::api::{api, fetch, fetch_raw, fetch_text, Owned, Quantization, Raw, Setting, TensorType};
use super::buffer::Bytes;
use crate::error::{Error, Result};

/// TensorFlow's name and the bytes of one element, for each LiteRT type that has a plain binary form.
const ELEMENTS: [(i32, &str, usize); 15] = [
    (1, "float", 4),
    (2, "int32", 4),
    (3, "uint8", 1),
    (4, "int64", 8),
    (6, "bool", 1),
    (7, "int16", 2),
    (8, "complex64", 8),
    (9, "int8", 1),
    (10, "half", 2),
    (11, "double", 8),
    (12, "complex128", 16),
    (13, "uint64", 8),
    (16, "uint32", 4),
    (17, "uint16", 2),
    (19, "bfloat16", 2),
];

/// The file's bytes, which any number of models may share.
#[derive(Clone)]
pub struct File(Arc<Bytes>);

/// Fields drop in this order, each before what it points into.
pub(super) struct Model {
    pub raw: Owned,
    pub environment: Owned,
    _file: File,
}

pub struct Signature {
    pub key: String,
    pub inputs: Vec<Slot>,
    pub outputs: Vec<Slot>,
}

pub struct Slot {
    /// Its name in the signature.
    pub key: String,
    pub name: String,
    pub dtype: &'static str,
    pub(super) element_size: usize,
    /// With -1 for each dimension that the file leaves open.
    pub declared: TensorType,
    pub quantization: Quantization,
}

impl File {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let mut copy = Bytes::zeroed(bytes.len())?;
        copy.as_mut().copy_from_slice(bytes);
        Ok(Self(Arc::new(copy)))
    }

    pub fn size(&self) -> usize {
        self.0.as_ref().as_ref().len()
    }
}

impl Model {
    pub fn parse(file: File) -> Result<Self> {
        let (settings, bytes) = ([Setting::SILENT, Setting::ONLY_THE_CPU], file.0.as_ref().as_ref());
        // SAFETY: the bytes outlive the model, and LiteRT verifies them before it reads them.
        unsafe {
            let environment = Owned::new(api().LiteRtDestroyEnvironment, |out| {
                (api().LiteRtCreateEnvironment)(settings.len() as i32, settings.as_ptr(), out)
            })?;
            let raw = Owned::new(api().LiteRtDestroyModel, |out| {
                (api().LiteRtCreateModelFromBuffer)(environment.0, bytes.as_ptr(), bytes.len(), out)
            });
            let raw = raw.map_err(|_| Error::Status(Code::DataLoss, "the file is cut short or damaged".into()))?;
            Ok(Self { raw, environment, _file: file })
        }
    }

    pub fn signatures(&self) -> Result<Vec<Signature>> {
        let api = api();
        // SAFETY: each getter is given a handle of its own kind, which lives as long as the model.
        unsafe {
            let describe = |raw| {
                let side = |count, tensor, key: unsafe extern "C" fn(_, _, _) -> _| {
                    let tensors = children(raw, count, tensor)?.into_iter().enumerate();
                    let slot = |(index, tensor)| Slot::new(fetch_text(|out| key(raw, index, out))?, tensor);
                    tensors.map(slot).collect::<Result<Vec<_>>>()
                };
                let (inputs, input) = (api.LiteRtGetNumSignatureInputs, api.LiteRtGetSignatureInputTensorByIndex);
                let (outputs, output) = (api.LiteRtGetNumSignatureOutputs, api.LiteRtGetSignatureOutputTensorByIndex);
                Ok(Signature {
                    key: fetch_text(|out| (api.LiteRtGetSignatureKey)(raw, out))?,
                    inputs: side(inputs, input, api.LiteRtGetSignatureInputName)?,
                    outputs: side(outputs, output, api.LiteRtGetSignatureOutputName)?,
                })
            };
            let all = children(self.raw.0, api.LiteRtGetNumModelSignatures, api.LiteRtGetModelSignature)?;
            all.into_iter().map(describe).collect()
        }
    }

    pub fn custom_ops(&self) -> Result<BTreeSet<String>> {
        let (api, mut names) = (api(), BTreeSet::new());
        // SAFETY: as for `signatures`.
        unsafe {
            for subgraph in children(self.raw.0, api.LiteRtGetNumModelSubgraphs, api.LiteRtGetModelSubgraph)? {
                let ops = children(subgraph, api.LiteRtGetNumSubgraphOps, api.LiteRtGetSubgraphOp)?;
                names.extend(ops.into_iter().flat_map(|op| fetch_text(|out| (api.LiteRtGetCustomCode)(op, out))));
            }
        }
        Ok(names)
    }
}

impl Slot {
    /// # Safety
    /// `tensor` must be a tensor of a live model.
    unsafe fn new(key: String, tensor: Raw) -> Result<Self> {
        let name = fetch_text(|out| (api().LiteRtGetTensorName)(tensor, out))?;
        let declared = fetch(TensorType::default(), |out| (api().LiteRtGetRankedTensorType)(tensor, out))?;
        let Some(&(_, dtype, element_size)) = ELEMENTS.iter().find(|entry| entry.0 == declared.element) else {
            let kind = if declared.element == 5 { "a string" } else { "a packed or opaque" };
            return Err(Error::Status(Code::Unimplemented, format!("LiteRT cannot pass {name:?}, {kind} tensor")));
        };
        let quantization = fetch(Quantization::default(), |out| (api().LiteRtGetPerTensorQuantization)(tensor, out));
        Ok(Self { key, name, dtype, element_size, declared, quantization: quantization.unwrap_or_default() })
    }
}

/// # Safety
/// `count` and `child` must be the getters of one list in `parent`.
unsafe fn children(
    parent: Raw,
    count: unsafe extern "C" fn(Raw, *mut usize) -> i32,
    child: unsafe extern "C" fn(Raw, usize, *mut Raw) -> i32,
) -> Result<Vec<Raw>> {
    (0..fetch(0, |out| count(parent, out))?).map(|index| fetch_raw(|out| child(parent, index, out))).collect()
}
