// A static program registers its unwind records at its start, and the first exception then sorts
// them all, which takes longer than most audits. If none is registered, the unwinder uses the table
// that the linker has sorted. The linker's --wrap sends the start-up code here.

extern "C" void __wrap___register_frame_info(const void* /*records*/, void* /*object*/) {}
extern "C" void* __wrap___deregister_frame_info(const void* /*records*/) { return nullptr; }
