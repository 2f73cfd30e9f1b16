"""Running a worker script on a version of the project, without changing the real one."""

from stemma.verify.sandbox.child import Child, ChildDied, ChildTimedOut, Message
from stemma.verify.sandbox.files import Overlay
from stemma.verify.sandbox.launch import Isolation, Sandbox

__all__ = ["Child", "ChildDied", "ChildTimedOut", "Isolation", "Message", "Overlay", "Sandbox"]
