//! Reads the datasets and attributes of an HDF5 file that is held in memory.

use hdf5_pure::AttrValue;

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

    /// The attributes of a group that hold text, each as a list. The root's path is empty.
    pub fn texts(&self, path: &str) -> Result<Vec<(String, Vec<String>)>> {
        let attributes = parsing(|| match path {
            "" => self.0.root().attrs(),
            _ => self.0.group(path)?.attrs(),
        })?;
        let as_text = |(name, value): (String, AttrValue)| match value {
            AttrValue::String(text) => Some((name, vec![text])),
            AttrValue::StringArray(texts) => Some((name, texts)),
            _ => None,
        };
        Ok(attributes.into_iter().filter_map(as_text).collect())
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::zip::Archive;
    use crate::testing::{assert_fails, damage, fixture_path, for_each_seed, tensorflow};

    fn example() -> File {
        let mut file = hdf5_pure::FileBuilder::new();
        file.create_dataset("steps").with_i64_data(&[i64::MAX]);
        file.set_attr("backend", AttrValue::String("tensorflow".into()));
        file.set_attr("count", AttrValue::I64(2));
        let mut layer = file.create_group("dense");
        let names = vec!["kernel".into(), "bias".into()];
        layer.set_attr("weight_names", AttrValue::AsciiStringArray(names));
        let kernel = layer.create_dataset("kernel");
        kernel.with_f32_data(&[1.5, -2.0]).with_shape(&[2, 1]);
        layer.create_dataset("bias").with_f64_data(&[0.1]);
        file.add_group(layer.finish());
        File::parse(file.finish().unwrap()).unwrap()
    }

    #[test]
    fn datasets_are_listed_by_their_whole_paths() {
        let file = example();
        let mut paths = file.dataset_paths().unwrap();
        paths.sort();
        assert_eq!(paths, ["dense/bias", "dense/kernel", "steps"]);
        assert_eq!(file.shape("dense/kernel"), Some(vec![2, 1]));
        assert_eq!(file.shape("dense/missing"), None);
    }

    #[test]
    fn attributes_of_text_come_as_lists() {
        let file = example();
        let of_root = file.texts("").unwrap();
        assert_eq!(of_root.len(), 1);
        assert_eq!(of_root[0].0, "backend");
        assert_eq!(of_root[0].1, ["tensorflow"]);
        let of_layer = file.texts("dense").unwrap();
        assert_eq!(of_layer[0].0, "weight_names");
        assert_eq!(of_layer[0].1, ["kernel", "bias"]);
        assert_fails(file.texts("missing"), Code::DataLoss, "missing");
    }

    #[test]
    fn values_come_in_the_dtype_that_is_asked_for() {
        tensorflow();
        let file = example();
        let read = |path, dtype| file.read(path, dtype).unwrap();
        assert_eq!(read("dense/kernel", DType::FLOAT).dims(), [2, 1]);
        assert_eq!(
            read("dense/kernel", DType::FLOAT).elements::<f32>(),
            [1.5, -2.0]
        );
        assert_eq!(
            read("dense/kernel", DType::DOUBLE).elements::<f64>(),
            [1.5, -2.0]
        );
        assert_eq!(read("dense/bias", DType::FLOAT).elements::<f32>(), [0.1]);
        assert_eq!(read("steps", DType::INT64).elements::<i64>(), [i64::MAX]);
        assert_fails(
            file.read("steps", DType::BOOL),
            Code::Unimplemented,
            "not bool",
        );
    }

    #[test]
    fn a_damaged_file_is_listed_or_reported_as_damaged() {
        let mut archive = Archive::open(&fixture_path("stored/version1.keras")).unwrap();
        let bytes = archive.read("model.weights.h5", u64::MAX).unwrap();
        let list = |bytes| File::parse(bytes)?.dataset_paths();
        assert!(!list(bytes.clone()).unwrap().is_empty());
        assert_fails(list(bytes[..100].to_vec()), Code::DataLoss, "damaged");
        for_each_seed(|random| {
            if let refused @ Err(_) = list(damage(random, &bytes)) {
                assert_fails(refused, Code::DataLoss, "damaged");
            }
        });
    }

    #[test]
    fn a_panic_in_a_parser_counts_as_damage() {
        let parsed = parsing::<(), Error>(|| panic!("on purpose"));
        assert_fails(parsed, Code::DataLoss, "inconsistent");
    }
}
