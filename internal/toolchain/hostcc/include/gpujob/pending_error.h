// Follows a library's source: gpujob asks this after each call.
GPUJOB_EXPORT const char* gpujob_pending_error() {
  const hipError_t gpujob_error = hipGetLastError();
  return gpujob_error == hipSuccess ? nullptr : hipGetErrorString(gpujob_error);
}
