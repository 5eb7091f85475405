//! The types that a tensor's elements can have.

use std::fmt;

/// A value of TensorFlow's `DataType` enum. Kept as an integer, since newer libraries add to it.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct DType(pub i32);

/// Name and bytes per element, in the order of the enum, from 1. Opaque types count as 0 bytes.
const KNOWN: [(&str, usize); 23] = [
    ("float", 4),
    ("double", 8),
    ("int32", 4),
    ("uint8", 1),
    ("int16", 2),
    ("int8", 1),
    ("string", 24),
    ("complex64", 8),
    ("int64", 8),
    ("bool", 1),
    ("qint8", 1),
    ("quint8", 1),
    ("qint32", 4),
    ("bfloat16", 2),
    ("qint16", 2),
    ("quint16", 2),
    ("uint16", 2),
    ("complex128", 16),
    ("half", 2),
    ("resource", 0),
    ("variant", 0),
    ("uint32", 4),
    ("uint64", 8),
];

impl DType {
    pub const FLOAT: Self = Self(1);
    pub const DOUBLE: Self = Self(2);
    pub const INT32: Self = Self(3);
    pub const UINT8: Self = Self(4);
    pub const INT16: Self = Self(5);
    pub const INT8: Self = Self(6);
    pub const STRING: Self = Self(7);
    pub const COMPLEX64: Self = Self(8);
    pub const INT64: Self = Self(9);
    pub const BOOL: Self = Self(10);
    pub const QINT8: Self = Self(11);
    pub const QUINT8: Self = Self(12);
    pub const QINT32: Self = Self(13);
    pub const BFLOAT16: Self = Self(14);
    pub const QINT16: Self = Self(15);
    pub const QUINT16: Self = Self(16);
    pub const UINT16: Self = Self(17);
    pub const COMPLEX128: Self = Self(18);
    pub const HALF: Self = Self(19);
    pub const RESOURCE: Self = Self(20);
    pub const VARIANT: Self = Self(21);
    pub const UINT32: Self = Self(22);
    pub const UINT64: Self = Self(23);

    pub fn all() -> impl Iterator<Item = Self> {
        (1..=KNOWN.len() as i32).map(Self)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "float16" => Some(Self::HALF),
            "float32" => Some(Self::FLOAT),
            "float64" => Some(Self::DOUBLE),
            _ => Self::all()
                .zip(KNOWN)
                .find(|(_, entry)| entry.0 == name)
                .map(|(dtype, _)| dtype),
        }
    }

    #[inline]
    fn entry(self) -> Option<&'static (&'static str, usize)> {
        KNOWN.get((self.0 as usize).wrapping_sub(1))
    }

    pub fn is_known(self) -> bool {
        self.entry().is_some()
    }

    #[inline]
    pub fn size(self) -> usize {
        self.entry().map_or(0, |entry| entry.1)
    }

    /// Whether the elements are C++ objects or unknown, so that only ops can read them.
    #[inline]
    pub fn is_opaque(self) -> bool {
        self.size() == 0
    }

    /// Whether an element is nothing but its bytes.
    #[inline]
    pub fn is_plain(self) -> bool {
        !self.is_opaque() && self != Self::STRING
    }

    pub fn is_float(self) -> bool {
        matches!(
            self,
            Self::FLOAT | Self::DOUBLE | Self::HALF | Self::BFLOAT16
        )
    }

    /// A resource stands for its variable, and a variant may hold floats.
    pub fn is_differentiable(self) -> bool {
        self.is_float() || self.is_complex() || matches!(self, Self::RESOURCE | Self::VARIANT)
    }

    pub fn is_complex(self) -> bool {
        matches!(self, Self::COMPLEX64 | Self::COMPLEX128)
    }

    #[inline]
    pub fn is_quantized(self) -> bool {
        matches!(
            self,
            Self::QINT8 | Self::QUINT8 | Self::QINT16 | Self::QUINT16 | Self::QINT32
        )
    }

    pub fn is_integer(self) -> bool {
        self.is_plain() && self != Self::BOOL && !self.is_float() && !self.is_complex()
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.entry() {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "dtype{}", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_leads_back_to_its_dtype() {
        for dtype in DType::all() {
            assert_eq!(DType::from_name(&dtype.to_string()), Some(dtype));
        }
        assert_eq!(DType::from_name("float16"), Some(DType::HALF));
        assert_eq!(DType::from_name("float32"), Some(DType::FLOAT));
        assert_eq!(DType::from_name("float64"), Some(DType::DOUBLE));
        assert_eq!(DType::from_name("int"), None);
    }

    #[test]
    fn the_numbers_are_those_of_tensorflows_header() {
        use tensorflow_sys_runtime::TF_DataType::*;
        #[rustfmt::skip]
        let listed = [
            TF_FLOAT, TF_DOUBLE, TF_INT32, TF_UINT8, TF_INT16, TF_INT8, TF_STRING, TF_COMPLEX64,
            TF_INT64, TF_BOOL, TF_QINT8, TF_QUINT8, TF_QINT32, TF_BFLOAT16, TF_QINT16, TF_QUINT16,
            TF_UINT16, TF_COMPLEX128, TF_HALF, TF_RESOURCE, TF_VARIANT, TF_UINT32, TF_UINT64,
        ];
        for constant in listed {
            let name = DType(constant as i32).to_string().to_uppercase();
            assert_eq!(format!("TF_{name}"), format!("{constant:?}"));
        }
    }

    #[test]
    fn an_unknown_number_is_opaque_and_still_has_a_name() {
        for number in [i32::MIN, -1, 0, 24, 101] {
            let dtype = DType(number);
            assert!(!dtype.is_known() && dtype.is_opaque() && !dtype.is_integer());
            assert_eq!(dtype.to_string(), format!("dtype{number}"));
        }
    }

    #[test]
    fn the_kinds_agree_with_the_names() {
        for dtype in DType::all() {
            let name = dtype.to_string();
            let is_float = ["float", "double", "half", "bfloat16"].contains(&&*name);
            assert_eq!(dtype.is_float(), is_float, "{name}");
            assert_eq!(dtype.is_integer(), name.contains("int"), "{name}");
            assert_eq!(dtype.is_complex(), name.contains("complex"), "{name}");
        }
    }
}
