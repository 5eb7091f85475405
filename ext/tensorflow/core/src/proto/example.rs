//! `tf.train.Example`: a record of named features, which many models take serialised.

use super::data::{messages, Entry};
use super::saved_model::BytesList;

messages! {
    pub struct Example {
        #[prost(message, optional, tag = 1)]
        pub features: Option<Features>,
    }

    pub struct Features {
        #[prost(message, repeated, tag = 1)]
        pub feature: Vec<Entry<Feature>>,
    }

    /// Has one of these lists.
    pub struct Feature {
        #[prost(message, optional, tag = 1)]
        pub bytes_list: Option<BytesList>,
        #[prost(message, optional, tag = 2)]
        pub float_list: Option<FloatList>,
        #[prost(message, optional, tag = 3)]
        pub int64_list: Option<Int64List>,
    }

    pub struct FloatList {
        #[prost(float, repeated, tag = 1)]
        pub value: Vec<f32>,
    }

    pub struct Int64List {
        #[prost(int64, repeated, tag = 1)]
        pub value: Vec<i64>,
    }
}
