//! Every C function we call, resolved once.
//!
//! The `tensorflow` crate supplies the C types but not the calls: its loader opens only a file
//! named libtensorflow.so, has no eager functions, takes a lock on each call, and reads dtypes into
//! an enum that stops at 23.

use std::ffi::{c_char, c_int, c_void, CString};
use std::sync::OnceLock;

pub use tensorflow_sys_runtime::{
    TF_Buffer, TF_DeviceList, TF_Function, TF_Graph, TF_Library, TF_Operation,
    TF_OperationDescription, TF_Output, TF_Status, TF_Tensor,
};

use crate::c_table::functions;
use crate::error::{invalid, Result};

macro_rules! opaque {
    ($($name:ident)*) => { $(
        #[allow(non_camel_case_types)]
        #[repr(C)]
        pub struct $name([u8; 0]);
    )* };
}
opaque! {
    TF_Server TF_DeprecatedSession TF_ImportGraphDefOptions TF_SessionOptions
    TF_KernelBuilder TF_OpKernelContext
    TFE_CancellationManager TFE_Context TFE_ContextOptions TFE_Op TFE_TensorHandle
}

type Status = *mut TF_Status;
type Text = *const c_char;
type Bytes = *const c_void;
type Context = *mut TFE_Context;
type Handle = *mut TFE_TensorHandle;
type Op = *mut TFE_Op;
type Graph = *mut TF_Graph;
type Node = *mut TF_Operation;
type NewNode = *mut TF_OperationDescription;
type Deallocator = unsafe extern "C" fn(*mut c_void, usize, *mut c_void);
type Compute = unsafe extern "C" fn(*mut c_void, *mut TF_OpKernelContext);

functions! {
    TF_Version() -> Text;
    TF_GetAllOpList() -> *mut TF_Buffer;
    TF_GetRegisteredKernelsForOp(Text, Status) -> *mut TF_Buffer;
    TF_LoadLibrary(Text, Status) -> *mut TF_Library;
    TF_LoadPluggableDeviceLibrary(Text, Status) -> *mut TF_Library;
    TF_RegisterFilesystemPlugin(Text, Status);
    TF_NewBuffer() -> *mut TF_Buffer;
    TF_DeleteBuffer(*mut TF_Buffer);

    TF_NewStatus() -> Status;
    TF_DeleteStatus(Status);
    TF_SetStatus(Status, c_int, Text);
    TF_GetCode(Status) -> c_int;
    TF_Message(Status) -> Text;

    TF_NewTensor(
        c_int, *const i64, c_int, *mut c_void, usize, Deallocator, *mut c_void
    ) -> *mut TF_Tensor;
    TF_DeleteTensor(*mut TF_Tensor);
    TF_TensorData(*mut TF_Tensor) -> *mut c_void;
    TF_TensorType(*mut TF_Tensor) -> c_int;
    TF_NumDims(*mut TF_Tensor) -> c_int;
    TF_Dim(*mut TF_Tensor, c_int) -> i64;

    TF_NewKernelBuilder(Text, Text, *mut c_void, Compute, *mut c_void) -> *mut TF_KernelBuilder;
    TF_KernelBuilder_Label(*mut TF_KernelBuilder, Text);
    TF_RegisterKernelBuilder(Text, *mut TF_KernelBuilder, Status);
    TF_GetInput(*mut TF_OpKernelContext, c_int, *mut *mut TF_Tensor, Status);
    TF_AllocateOutput(
        *mut TF_OpKernelContext, c_int, c_int, *const i64, c_int, usize, Status
    ) -> *mut TF_Tensor;
    TF_OpKernelContext_Failure(*mut TF_OpKernelContext, Status);

    TFE_NewContextOptions() -> *mut TFE_ContextOptions;
    TFE_ContextOptionsSetConfig(*mut TFE_ContextOptions, Bytes, usize, Status);
    TFE_DeleteContextOptions(*mut TFE_ContextOptions);
    TFE_NewContext(*mut TFE_ContextOptions, Status) -> Context;
    TFE_ContextClearCaches(Context);
    TFE_ContextAddFunctionDef(Context, Text, usize, Status);
    TFE_ContextRemoveFunction(Context, Text, Status);
    TFE_ContextListDevices(Context, Status) -> *mut TF_DeviceList;
    TF_DeviceListCount(*mut TF_DeviceList) -> c_int;
    TF_DeviceListName(*mut TF_DeviceList, c_int, Status) -> Text;
    TF_DeleteDeviceList(*mut TF_DeviceList);

    TFE_NewTensorHandle(*mut TF_Tensor, Status) -> Handle;
    TFE_DeleteTensorHandle(Handle);
    TFE_TensorHandleDataType(Handle) -> c_int;
    TFE_TensorHandleNumDims(Handle, Status) -> c_int;
    TFE_TensorHandleDim(Handle, c_int, Status) -> i64;
    TFE_TensorHandleDeviceName(Handle, Status) -> Text;
    TFE_TensorHandleResolve(Handle, Status) -> *mut TF_Tensor;

    TFE_NewOp(Context, Text, Status) -> Op;
    TFE_OpReset(Op, Text, Text, Status);
    TFE_DeleteOp(Op);
    TFE_OpGetFlatInputCount(Op, Status) -> c_int;
    TFE_OpAddInput(Op, Handle, Status);
    TFE_OpSetAttrValueProto(Op, Text, Bytes, usize, Status);
    TFE_OpSetCancellationManager(Op, *mut TFE_CancellationManager, Status);
    TFE_Execute(Op, *mut Handle, *mut c_int, Status);
    TFE_NewCancellationManager() -> *mut TFE_CancellationManager;
    TFE_CancellationManagerStartCancel(*mut TFE_CancellationManager);
    TFE_DeleteCancellationManager(*mut TFE_CancellationManager);

    TF_NewServer(Bytes, usize, Status) -> *mut TF_Server;
    TF_ServerStart(*mut TF_Server, Status);
    TFE_ContextSetServerDef(Context, c_int, Bytes, usize, Status);

    TF_NewSessionOptions() -> *mut TF_SessionOptions;
    TF_SetConfig(*mut TF_SessionOptions, Bytes, usize, Status);
    TF_DeleteSessionOptions(*mut TF_SessionOptions);
    TF_NewDeprecatedSession(*mut TF_SessionOptions, Status) -> *mut TF_DeprecatedSession;
    TF_DeleteDeprecatedSession(*mut TF_DeprecatedSession, Status);
    TF_ExtendGraph(*mut TF_DeprecatedSession, Bytes, usize, Status);
    TF_Run(
        *mut TF_DeprecatedSession, *const TF_Buffer, *const Text, *const *mut TF_Tensor, c_int,
        *const Text, *mut *mut TF_Tensor, c_int, *const Text, c_int, *const TF_Buffer, Status
    );

    TF_NewImportGraphDefOptions() -> *mut TF_ImportGraphDefOptions;
    TF_DeleteImportGraphDefOptions(*mut TF_ImportGraphDefOptions);
    TF_GraphImportGraphDef(Graph, *const TF_Buffer, *mut TF_ImportGraphDefOptions, Status);
    TF_NewGraph() -> Graph;
    TF_DeleteGraph(Graph);
    TF_GraphOperationByName(Graph, Text) -> Node;
    TF_GraphCopyFunction(Graph, *mut TF_Function, *mut TF_Function, Status);
    TF_GraphGetTensorNumDims(Graph, TF_Output, Status) -> c_int;
    TF_GraphGetTensorShape(Graph, TF_Output, *mut i64, c_int, Status);
    TF_GraphSetTensorShape(Graph, TF_Output, *const i64, c_int, Status);
    TF_SetHandleShapeAndType(Graph, TF_Output, Bytes, usize, Status);
    TF_GraphToGraphDef(Graph, *mut TF_Buffer, Status);
    TF_NewOperation(Graph, Text, Text) -> NewNode;
    TF_SetDevice(NewNode, Text);
    TF_AddInput(NewNode, TF_Output);
    TF_AddInputList(NewNode, *const TF_Output, c_int);
    TF_AddControlInput(NewNode, Node);
    TF_SetAttrValueProto(NewNode, Text, Bytes, usize, Status);
    TF_FinishOperation(NewNode, Status) -> Node;
    TF_OperationNumOutputs(Node) -> c_int;
    TF_OperationOutputType(TF_Output) -> c_int;

    TF_GraphToFunctionWithControlOutputs(
        Graph, Text, u8, c_int, *const Node, c_int, *const TF_Output, c_int, *const TF_Output,
        *const Text, c_int, *const Node, *const Text, Bytes, Text, Status
    ) -> *mut TF_Function;
    TF_FunctionImportFunctionDef(Bytes, usize, Status) -> *mut TF_Function;
    TF_FunctionToFunctionDef(*mut TF_Function, *mut TF_Buffer, Status);
    TF_DeleteFunction(*mut TF_Function);
}

pub static API: OnceLock<Api> = OnceLock::new();

/// Calls a function of the loaded library. Panics if none is loaded.
macro_rules! c {
    ($name:ident($($argument:expr),* $(,)?)) => {
        ($crate::tf::api::API.get().expect("the library is loaded").$name)($($argument),*)
    };
}
pub(crate) use c;

pub fn c_string(text: impl AsRef<[u8]>) -> Result<CString> {
    let bytes = text.as_ref();
    CString::new(bytes)
        .map_err(|_| invalid!("{:?} holds a NUL byte", String::from_utf8_lossy(bytes)))
}

/// # Safety
/// `text` must point to a NUL-terminated string.
pub unsafe fn copy_text(text: *const c_char) -> String {
    std::ffi::CStr::from_ptr(text)
        .to_string_lossy()
        .into_owned()
}

/// The bytes that a C call leaves in a buffer.
pub fn filled_buffer(fill: impl FnOnce(*mut TF_Buffer, Status)) -> Result<Vec<u8>> {
    // SAFETY: we own the buffer.
    unsafe {
        let buffer = c!(TF_NewBuffer());
        let filled = super::status::checked(|status| fill(buffer, status));
        let bytes = take_buffer(buffer);
        filled.map(|()| bytes)
    }
}

/// # Safety
/// `buffer` must be a live buffer that the caller owns; it is deleted here.
pub unsafe fn take_buffer(buffer: *mut TF_Buffer) -> Vec<u8> {
    let TF_Buffer { data, length, .. } = *buffer;
    let bytes = if length == 0 {
        Vec::new()
    } else {
        std::slice::from_raw_parts(data.cast(), length).to_vec()
    };
    c!(TF_DeleteBuffer(buffer));
    bytes
}
