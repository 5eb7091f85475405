//! A struct of C functions, each resolved once from a shared library.

/// RTLD_GLOBAL would let TensorFlow's BoringSSL replace OpenSSL's symbols, and unloading crashes at
/// exit.
pub const OPEN_FLAGS: i32 = libc::RTLD_NOW | libc::RTLD_LOCAL | libc::RTLD_NODELETE;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Api {
            /// Fails with the name of the first function that the library lacks.
            ///
            /// # Safety
            /// The library's functions must have these signatures, and it must stay loaded.
            pub unsafe fn resolve(library: &libloading::Library) -> Result<Self, &'static str> {
                Ok(Self {
                    $($name: *library
                        .get(stringify!($name).as_bytes())
                        .map_err(|_| stringify!($name))?,)*
                })
            }
        }
    };
}
pub(crate) use functions;
