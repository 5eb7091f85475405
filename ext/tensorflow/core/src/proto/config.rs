//! The settings of a context, a session, a run and a cluster.

use super::data::{messages, NumberedEntry, Text};

messages! {
    pub struct ConfigProto {
        #[prost(int32, tag = 2)]
        pub intra_op_parallelism_threads: i32,
        #[prost(int32, tag = 5)]
        pub inter_op_parallelism_threads: i32,
        #[prost(message, optional, tag = 6)]
        pub gpu_options: Option<GpuOptions>,
        #[prost(bool, tag = 7)]
        pub allow_soft_placement: bool,
        #[prost(bool, tag = 9)]
        pub use_per_session_threads: bool,
    }

    pub struct GpuOptions {
        #[prost(bool, tag = 4)]
        pub allow_growth: bool,
    }

    pub struct RunOptions {
        #[prost(int32, tag = 3)]
        pub inter_op_thread_pool: i32,
    }

    pub struct ServerDef {
        #[prost(message, optional, tag = 1)]
        pub cluster: Option<ClusterDef>,
        #[prost(bytes = "vec", tag = 2)]
        pub job_name: Text,
        #[prost(int32, tag = 3)]
        pub task_index: i32,
        #[prost(message, optional, tag = 4)]
        pub default_session_config: Option<ConfigProto>,
        #[prost(bytes = "vec", tag = 5)]
        pub protocol: Text,
    }

    pub struct ClusterDef {
        #[prost(message, repeated, tag = 1)]
        pub job: Vec<JobDef>,
    }

    pub struct JobDef {
        #[prost(bytes = "vec", tag = 1)]
        pub name: Text,
        /// The address of each task, by its index.
        #[prost(message, repeated, tag = 2)]
        pub tasks: Vec<NumberedEntry>,
    }
}
