//! Reads the datasets of an HDF5 file that is held in memory.

use super::{damaged, parsing};
use crate::error::{Code, Error, Result};
use crate::host::HostTensor;
use crate::tf::dtype::DType;

/// Far more than models nest. Groups that contain themselves end here.
const MAX_GROUP_DEPTH: usize = 200;
/// No group's header is smaller, so a file's size bounds their number.
const MIN_GROUP_BYTES: u64 = 16;

pub struct File(hdf5_pure::File);

impl File {
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        parsing(|| hdf5_pure::File::from_bytes(bytes)).map(Self)
    }

    pub fn dataset_paths(&self) -> Result<Vec<String>> {
        let most_groups = self.0.file_size() / MIN_GROUP_BYTES;
        let mut paths = Vec::new();
        let mut pending = vec![(self.0.root(), String::new(), 0)];
        let mut visited = 0;
        while let Some((group, prefix, depth)) = pending.pop() {
            visited += 1;
            if depth > MAX_GROUP_DEPTH || visited > most_groups {
                return Err(damaged("its groups contain each other"));
            }
            for name in parsing(|| group.datasets())? {
                paths.push(format!("{prefix}{name}"));
            }
            for name in parsing(|| group.groups())? {
                let inner = parsing(|| group.group(&name))?;
                pending.push((inner, format!("{prefix}{name}/"), depth + 1));
            }
        }
        Ok(paths)
    }

    /// `None` if there is no such dataset.
    pub fn shape(&self, path: &str) -> Option<Vec<u64>> {
        parsing(|| self.0.dataset(path)?.shape()).ok()
    }

    /// Check `shape` first: it decides how much is allocated.
    pub fn read(&self, path: &str, dtype: DType) -> Result<HostTensor> {
        let dataset = parsing(|| self.0.dataset(path))?;
        let shape = parsing(|| dataset.shape())?;
        let dims: Vec<_> = shape.into_iter().map(|dim| dim as i64).collect();
        let tensor = |bytes: &[u8]| HostTensor::from_bytes(bytes, dtype, &dims);
        match dtype {
            // Nearly all weights are stored like this, and the raw bytes take one copy fewer.
            DType::FLOAT if parsing(|| dataset.datatype())? == hdf5_pure::make_f32_type() => {
                tensor(&parsing(|| dataset.read_raw())?)
            }
            DType::FLOAT => tensor(bytemuck::cast_slice(&parsing(|| dataset.read_f32())?)),
            DType::DOUBLE => tensor(bytemuck::cast_slice(&parsing(|| dataset.read_f64())?)),
            DType::INT64 => tensor(bytemuck::cast_slice(&parsing(|| dataset.read_i64())?)),
            _ => {
                let message = format!("a weights file holds float, double and int64, not {dtype}");
                Err(Error::Status(Code::Unimplemented, message))
            }
        }
    }
}
