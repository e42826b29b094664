"""The lab's use cases. The dashboard, the command line and the workers are thin callers of these.

A function that takes a `session` leaves the commit to its caller, and workers are woken after that commit.
One that has slow work to do, such as asking git, does it before it touches that session: call it first.
Bad input raises `lab.errors.LabError`, or its subclass `NotFound`; roll back, and nothing is stored.
"""
