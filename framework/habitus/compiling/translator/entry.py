"""The function that Python calls, and the way back to it from a check that fails.

That way is a long jump, so that no call in between has to test for a failure.
"""

import sys

from habitus.compiling.linking import ENTRY
from habitus.compiling.translator.calls import result_type
from habitus.compiling.translator.module import Function

RESERVED = 1024  # bytes at the start of the arena: the number of the check, and the jump's buffer

# For each way: its declarations, how to set `%jumped`, and how to jump.
C_LIBRARY = (
    "declare i32 @_setjmp(ptr) returns_twice\ndeclare void @_longjmp(ptr, i32) noreturn",
    "%jumped = call i32 @_setjmp(ptr %buffer) returns_twice",
    "call void @_longjmp(ptr %buffer, i32 1)",
)
BUILT_IN = (  # for x86 alone
    "",
    """%frame = call ptr @llvm.frameaddress.p0(i32 0)
    store ptr %frame, ptr %buffer
    %stack = call ptr @llvm.stacksave.p0()
    %third = getelementptr ptr, ptr %buffer, i64 2
    store ptr %stack, ptr %third
    %jumped = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)""",
    "call void @llvm.eh.sjlj.longjmp(ptr %buffer)",
)
JUMP = BUILT_IN if sys.platform == "win32" else C_LIBRARY  # Windows's own would unwind the stack


def entry_point(function: Function) -> str:
    """Write the entry. It returns the function's result, or -1 if a check failed."""
    form, returns = result_type(function.returns), function.returns
    result = "%result" if returns and returns.parts else getattr(returns, "value", -1)
    declarations, mark, jump = JUMP
    return f"""
    {declarations}
    define internal void @fail(ptr %arena, i64 %site) cold noinline noreturn nounwind {{
      store volatile i64 %site, ptr %arena
      %buffer = getelementptr i8, ptr %arena, i64 64
      {jump}
      unreachable
    }}
    define internal i64 @run(ptr %arena, ptr %root, double %x) noinline nounwind {{
      %all = call {form} {function.name}(ptr %arena, i64 {RESERVED}, i64 0, ptr %root, double %x)
      %result = extractvalue {form} %all, {form.count(",")}
      ret i64 {result}
    }}
    define i64 @{ENTRY}(ptr %arena, ptr %root, double %x) nounwind {{
      %buffer = getelementptr i8, ptr %arena, i64 64
      {mark}
      %is_first = icmp eq i32 %jumped, 0
      br i1 %is_first, label %start, label %failed
    start:
      %result = call i64 @run(ptr %arena, ptr %root, double %x)
      ret i64 %result
    failed:
      ret i64 -1
    }}"""
