"""Native methods that would ask HotSpot or the operating system. Each answer is fixed, so two runs agree."""

from lab.compiler.vm import natives
from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.jdk.tables import always, nothing, of_class
from lab.compiler.vm.natives import Native


def _heap_size(vm: JdkRuntime, this: int) -> int:
    return len(vm.heap.arena)


_RUNTIME: dict[str, Native] = {
    "availableProcessors": always(1),
    "freeMemory": _heap_size,
    "maxMemory": _heap_size,
    "totalMemory": _heap_size,
}

NATIVES: dict[str, Native] = {
    **of_class("java/lang/Runtime", _RUNTIME, idle="gc"),
    **of_class("java/lang/Shutdown", {"halt0": natives.NATIVES["lang/System.exit"]}, idle="beforeHalt"),
    **of_class(
        "java/security/AccessController",
        {},
        idle="ensureMaterializedForStackWalk getInheritedAccessControlContext getProtectionDomain "
        "getStackAccessControlContext",
    ),
    **of_class(
        "jdk/internal/misc/CDS",
        {},
        idle="getCDSConfigStatus getRandomSeedForDumping initializeFromArchive isDumpingArchive0 "
        "isDumpingClassList0 isSharingEnabled0",
    ),
    "java/lang/ProcessEnvironment.environ": lambda vm: vm.array_of("[B", []),
    "sun/nio/fs/UnixNativeDispatcher.getcwd": lambda vm: vm.new_bytes(b"/"),
    "sun/nio/fs/UnixNativeDispatcher.init": nothing,
    "java/lang/ProcessImpl.init": nothing,
    **{f"java/net/{it}.init": nothing for it in ("DatagramPacket", "Inet4Address", "Inet6Address")},
    **of_class("java/net/InetAddress", {"isIPv4Available": always(1)}, idle="init isIPv6Supported"),
    "java/net/InetAddressImplFactory.isIPv6Supported": nothing,
    "jdk/internal/misc/ScopedMemoryAccess.closeScope0": nothing,
    "jdk/internal/vm/ContinuationSupport.isSupported0": nothing,
    "java/lang/ref/Finalizer.isFinalizationEnabled": nothing,
    "jdk/internal/misc/PreviewFeatures.isPreviewEnabled": nothing,
    "jdk/internal/perf/Perf.createLong": lambda vm, *description: vm.call_named(
        "java/nio/ByteBuffer", "allocate", "(I)Ljava/nio/ByteBuffer;", 8
    ),
}
