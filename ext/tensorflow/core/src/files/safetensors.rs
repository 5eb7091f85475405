//! Hugging Face's file of named tensors.

use std::borrow::Cow;

use safetensors::{Dtype, SafeTensors, View};

use super::parsing;
use crate::error::{invalid, Code, Error, Result};
use crate::host::HostTensor;
use crate::tf::dtype::DType;

const DTYPES: [(Dtype, DType); 10] = [
    (Dtype::F32, DType::FLOAT),
    (Dtype::F16, DType::HALF),
    (Dtype::BF16, DType::BFLOAT16),
    (Dtype::F64, DType::DOUBLE),
    (Dtype::I64, DType::INT64),
    (Dtype::I32, DType::INT32),
    (Dtype::I16, DType::INT16),
    (Dtype::I8, DType::INT8),
    (Dtype::U8, DType::UINT8),
    (Dtype::BOOL, DType::BOOL),
];

/// In the order of their names.
pub fn read(file: &[u8]) -> Result<Vec<(String, HostTensor)>> {
    let mut stored = parsing(|| SafeTensors::deserialize(file))?.tensors();
    stored.sort_by(|a, b| a.0.cmp(&b.0));
    let mut tensors = Vec::new();
    for (name, view) in stored {
        let Some(&(_, dtype)) = DTYPES.iter().find(|pair| pair.0 == view.dtype()) else {
            let message = format!("{name} is of the unsupported type {}", view.dtype());
            return Err(Error::Status(Code::Unimplemented, message));
        };
        let dims = Vec::from_iter(view.shape().iter().map(|&size| size as i64));
        tensors.push((name, HostTensor::from_bytes(view.data(), dtype, &dims)?));
    }
    Ok(tensors)
}

pub fn write(tensors: &[(String, HostTensor)]) -> Result<Vec<u8>> {
    let mut views = Vec::new();
    for (name, tensor) in tensors {
        let found = DTYPES.iter().find(|pair| pair.1 == tensor.dtype());
        let &(dtype, _) = found.ok_or_else(|| invalid!("{name} cannot be {}", tensor.dtype()))?;
        let shape = tensor.dims().iter().map(|&size| size as usize).collect();
        views.push((
            name,
            Stored {
                tensor,
                dtype,
                shape,
            },
        ));
    }
    // The publishers' library refuses a file that names no framework.
    let framework = [("format".to_owned(), "pt".to_owned())]
        .into_iter()
        .collect();
    safetensors::serialize(views, Some(framework)).map_err(|error| invalid!("{error}"))
}

struct Stored<'a> {
    tensor: &'a HostTensor,
    dtype: Dtype,
    shape: Vec<usize>,
}

impl View for Stored<'_> {
    fn dtype(&self) -> Dtype {
        self.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        self.tensor.bytes().into()
    }

    fn data_len(&self) -> usize {
        self.tensor.bytes().len()
    }
}
