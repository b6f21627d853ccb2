// gpujob asks a library this after each call. Only the library can answer, since it may have a run-time library of its own.
extern "C" __attribute__((visibility("default"))) const char* gpujob_pending_error(void) {
  const hipError_t gpujob_error = hipGetLastError();
  return gpujob_error == hipSuccess ? nullptr : hipGetErrorString(gpujob_error);
}
