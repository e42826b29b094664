"""The VM on a JDK's library: it starts the library, binds its native methods, and ends a program."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any, TextIO
from weakref import WeakKeyDictionary

from lab.compiler.classfile.structures import Method
from lab.compiler.errors import InputError
from lab.compiler.flags import Flags
from lab.compiler.model.classes import Klass
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.model.profiles import Profiles
from lab.compiler.model.var_handles import VAR_HANDLE
from lab.compiler.vm import natives
from lab.compiler.vm.activations import Slots, Throw
from lab.compiler.vm.heap import HeapFull, HeapImage
from lab.compiler.vm.jdk import (
    accessors,
    classes,
    compression,
    handles,
    host,
    language,
    members,
    streams,
    threads,
    unsafe,
)
from lab.compiler.vm.jdk.runtime import THROWABLE, JdkRuntime, World
from lab.compiler.vm.jdk.tables import nothing
from lab.compiler.vm.objects import java_name

_NATIVES = {
    name: native
    for part in (language, classes, members, accessors, handles, unsafe, threads, streams, host, compression)
    for name, native in part.NATIVES.items()
}
_SETTING_UP = ("registerNatives", "initIDs", "initNative")
"""Such a method prepares a class's C code, of which there is none."""
_THREAD, _GROUP, _LAUNCHER = "java/lang/Thread", "java/lang/ThreadGroup", "java/lang/Launcher"
_NORMAL_PRIORITY, _RUNNABLE = 5, 5


_STARTED: WeakKeyDictionary[Hierarchy, tuple[HeapImage, list[dict[Any, Any]], World]] = WeakKeyDictionary()
"""Checking one method takes several VMs. Those that share their classes start as copies of the first."""


class JdkVM(JdkRuntime):
    def __init__(self, hierarchy: Hierarchy, flags: Flags, stdout: TextIO, stderr: TextIO) -> None:
        super().__init__(hierarchy, flags, stdout, stderr)
        tables: list[dict[Any, Any]] = [self.classes, self.mirrored, self._class_ids, self._statics]
        tables += [self._mirrors, self._interned, self.initializer.states]
        if hierarchy in _STARTED:
            image, contents, world = _STARTED[hierarchy]
            self.heap.restore(image)
            self.world = world.copy()
            for table, content in zip(tables, contents, strict=True):
                table |= content
        else:
            self._start_unseen()
            _STARTED[hierarchy] = self.heap.image(), [*map(copy, tables)], self.world.copy()
        self.heap.start_counting()

    def _start_unseen(self) -> None:
        """It leaves no profile and no routine, and is not held to the program's limit of depth."""
        flags, self.flags = self.flags, Flags([])
        try:
            self._start_library()
        except Throw as thrown:
            name, message = java_name(self.class_of(thrown.exception)), self.message_of(thrown.exception)
            raise InputError(f"the library did not start: {name}: {message and self.text(message)}") from None
        except HeapFull:
            raise InputError("the library cannot start in so small a heap: raise MaxHeapSize") from None
        self.flags, self.profiles = flags, Profiles()
        self.routines.clear()
        self._callees.clear()

    def _start_library(self) -> None:
        world = self.world
        world.base_module = self.new_with("java/lang/Module", name=self.intern("java.base"))
        for name in "java/lang/String", "java/lang/System", "java/lang/Class":
            self.initialize(self.load(name))
        system, main, world.thread = (self.new(self.load(name)) for name in (_GROUP, _GROUP, _THREAD))
        named = f"(L{_GROUP};Ljava/lang/String;)V"
        self.call_named(_GROUP, "<init>", "()V", system)
        self.call_named(_GROUP, "<init>", named, main, system, self.intern("main"))
        if self.library.release < 25:
            self.write(world.thread, "priority", _NORMAL_PRIORITY)
        self.call_named(_THREAD, "<init>", named, world.thread, main, self.intern("main"))
        self.write(world.thread, "eetop", 1)
        holder = world.thread if self.library.release < 25 else self.read(world.thread, "holder")
        self.write(holder, "threadStatus", _RUNNABLE)
        for name in "java/lang/reflect/Method", "java/lang/ref/Reference", THROWABLE:
            self.initialize(self.load(name))
        self.call_named("java/lang/System", "initPhase1", "()V")
        descriptor = self.call_named(_LAUNCHER, "describeLibrary", "()Ljava/lang/module/ModuleDescriptor;")
        self.write(world.base_module, "descriptor", descriptor)
        world.app_loader = self.call_named(_LAUNCHER, "finishStarting", "()Ljava/lang/ClassLoader;")
        world.is_started = True

    def _launch(self, klass: Klass, main: Method, arguments: int) -> int:
        status = 0
        try:
            receiver = [] if main.is_static else [self._instance(klass)]
            self.call(main, receiver + [arguments] * len(main.signature.parameters), klass)
        except Throw as uncaught:
            status = 1
            try:
                dispatch = "dispatchUncaughtException", f"(L{THROWABLE};)V"
                self.call_named(_THREAD, *dispatch, self.world.thread, uncaught.exception)
            except (Throw, HeapFull):
                name = java_name(self.class_of(uncaught.exception))
                self.stderr.write(f'Exception in thread "main" {name}\n')
        if self.initializer.is_initialized(self.load("java/lang/Shutdown")):  # Else there is no hook.
            with suppress(Throw, HeapFull):
                self.call_named("java/lang/Shutdown", "shutdown", "()V")
        return status

    def _instance(self, klass: Klass) -> int:
        if ("<init>", "()V") not in klass.file.methods:
            raise InputError(
                f"class {klass.name} has no constructor without parameters, and `main` is not static"
            )
        instance = self.new(self.initialize(klass))
        self.call_named(klass.name, "<init>", "()V", instance)
        return instance

    def _bind(self, method: Method) -> Callable[[Slots], None]:
        if method.code:
            return self.routine(method).call
        native = _NATIVES.get(f"{method.owner}.{method.name}")
        if method.owner == VAR_HANDLE:
            native = partial(handles.access, method)
        elif method.owner == handles.METHOD_HANDLE and method.name in ("invoke", "invokeExact"):
            native = partial(handles.invoke, method)
        elif method.name in _SETTING_UP and self.is_in_library(method.owner):
            native = nothing
        return natives.bound(self, method, native)
