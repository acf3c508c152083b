"""Compile the methods and helper functions that compiled code calls, as it meets them."""

import inspect
import linecache
import re
from types import FunctionType
from typing import Any

from numba.core import codegen, compiler, config, cpu_options, imputils, registry, types, typing
from numba.core.typing import templates
from numba.extending import models, register_model

from habitus.compiling.backend import objects
from habitus.compiling.backend.exponential import exp
from habitus.compiling.backend.indexing import IndexingLower
from habitus.compiling.backend.objects import Struct, refusal
from habitus.compiling.backend.pipeline import Helper, Pipeline, without_super
from habitus.compiling.backend.slots import REPLACEMENTS
from habitus.compiling.fingerprint import fingerprint, module_name
from habitus.compiling.hints import is_rare
from habitus.compiling.layout import Layout, NotCompilableError

CPU = registry.cpu_target
SHORT = 3000  # bytes of bytecode. Whether to inline a longer function is left to LLVM.


class Unoptimised(codegen.JITCodeLibrary):
    """A function's LLVM code, as it is.

    Numba would optimise each function and generate its machine code, then do both again for
    every caller above it. Doing that once, for the whole program, is several times faster.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


_compiled: dict[tuple[Any, ...], Any] = {}
_under_way: set[tuple[Any, ...]] = set()


def compile_function(function: Any, arguments: tuple[Any, ...], returns: Any = None) -> Any:
    """Compile a function for these argument types, or say which line stands in the way."""
    function = REPLACEMENTS.get(function, function)
    owner = arguments[0] if arguments and isinstance(arguments[0], Struct) else None
    key = (function, arguments, IndexingLower.wraps)
    if key in _under_way:
        raise refusal(f"`{function.__name__}` calls itself")
    if key not in _compiled:
        flags = compiler.Flags()
        flags.nrt = flags.boundscheck = flags.no_compile = True
        flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.forceinline = len(function.__code__.co_code) < SHORT and not is_rare(function)
        flags.fastmath = cpu_options.FastMathOptions({"contract"} if function is exp else False)
        flags.debuginfo = bool(config.DEBUGINFO_DEFAULT)
        library = Unoptimised(CPU.target_context.codegen(), function.__name__)
        _under_way.add(key)
        try:
            source = without_super(function, owner.layouts[0].cls) if owner else function
            _compiled[key] = compiler.compile_extra(
                *(CPU.typing_context, CPU.target_context, source, arguments, returns, flags, {}),
                library=library,
                pipeline_class=Pipeline,
            )
        except (NotCompilableError, objects.WidenError):
            raise
        except Exception as error:  # Numba's limits surface as many kinds of exception
            raise _explain(function, error) from error
        finally:
            _under_way.discard(key)
    return _compiled[key]


_states: dict[FunctionType, str] = {}


def forget_stale() -> None:
    """Drop compiled functions whose globals have changed since they were compiled."""
    if any(fingerprint(function) != state for function, state in _states.items()):
        _compiled.clear()
        _states.clear()


def remember_states() -> None:
    """Note what the compiled functions depend on, for `forget_stale`."""
    for function, *_ in _compiled:
        if function not in _states and not module_name(function).startswith("habitus."):
            _states[function] = fingerprint(function)


_REASONS = {
    "«(.*?)»": "{}",
    r"Unknown attribute '(\w+)'": "`.{}` is not compiled for this kind of value",
    r"Use of unsupported NumPy function '([\w.]+)'": "`{}` is not compiled",
    r"Untyped global name '(\w+)'": "`{}` is not a number, an array or a function of your own",
    r"BoundFunction\(.*?[.'](\w+)'?\)? for": "`.{}` is not compiled with these arguments",
    r"Function\(<(?:function|ufunc|class) '?([\w.]+)": "`{}` is not compiled with these arguments",
    r"Cannot unify .* for '([a-zA-Z]\w*)": "`{}` holds different kinds of value",
}


def _reason(message: str) -> str:
    """Say in a few words what Numba says at length."""
    for pattern, words in _REASONS.items():
        if found := re.search(pattern, message):
            return f" ({words.format(found[1])})"
    return ""


def _explain(function: FunctionType, error: Exception) -> NotCompilableError:
    code, place = function.__code__, getattr(error, "loc", None)
    line = code.co_firstlineno
    if getattr(place, "filename", None) == code.co_filename:
        line = place.line  # type: ignore[union-attr]
    elif found := re.search(re.escape(code.co_filename) + r'"?,? \(?(?:line )?(\d+)', str(error)):
        line = int(found[1])
    text = linecache.getline(code.co_filename, line).strip()
    return NotCompilableError(
        f"{code.co_filename}, line {line}"
        + (f": `{text}`" if text else f", in {function.__name__}")
        + _reason(str(error))
    )


def _call(context: Any, builder: Any, result: Any, arguments: list[Any], wanted: Any) -> Any:
    context.add_linking_libs([result.library])
    value = context.call_internal(builder, result.fndesc, result.signature, arguments)
    return context.cast(builder, value, result.signature.return_type, wanted)


def _unify(context: Any, name: str, kinds: list[Any]) -> Any:
    unified = context.unify_types(*map(types.unliteral, kinds))
    if unified is None:
        raise refusal(f"`{name}` has different types in the members of a list")
    return unified


def _signature(function: Any) -> inspect.Signature:
    """Return a signature with no keyword-only arguments, which Numba puts in the wrong places."""
    parameters = [
        each.replace(kind=each.POSITIONAL_OR_KEYWORD) if each.kind == each.KEYWORD_ONLY else each
        for each in inspect.signature(function, follow_wrapped=False).parameters.values()
    ]
    return inspect.Signature(parameters, __validate_parameters__=False)


def _fold(pysig: inspect.Signature, arguments: Any, keywords: Any) -> tuple[Any, ...]:
    """Put keyword arguments and defaults in their positions."""
    try:
        pysig.bind(*arguments, **keywords)
    except TypeError as error:
        raise refusal(str(error)) from None
    folded = typing.fold_arguments(
        *(pysig, arguments, keywords),
        lambda position, parameter, kind: types.unliteral(kind),
        lambda position, parameter, default: CPU.typing_context.resolve_value_type(default),
        lambda position, parameter, kinds: types.StarArgTuple(tuple(map(types.unliteral, kinds))),
    )
    return tuple(folded)


class Callee(types.Callable):
    """Something to call. It is compiled for the types that the caller passes."""

    def get_call_signatures(self) -> Any:
        """Declare no signatures in advance."""
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        """Send every callee of a class to the same lowering."""
        return type(self)


class Function(Callee):
    """A plain helper function."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        super().__init__(name=f"Function({function.__qualname__}, {id(function)})")

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        """Compile the function and return its signature."""
        pysig = _signature(self.function)
        folded = _fold(pysig, arguments, keywords)
        returns = types.unliteral(compile_function(self.function, folded).signature.return_type)
        return typing.signature(returns, *folded, recvr=self).replace(pysig=pysig)


class Method(Callee):
    """A method, with the object that it is bound to."""

    def __init__(self, owner: Struct, attribute: str) -> None:
        self.owner, self.attribute = owner, attribute
        super().__init__(name=f"Method({owner}.{attribute})")

    def compiled(self, layout: Layout, arguments: tuple[Any, ...]) -> Any:
        """Compile the method of one of the owner's classes."""
        found = objects.member(layout, self.attribute)
        if isinstance(found, staticmethod):
            return compile_function(found.__func__, arguments)
        return compile_function(found, (objects.struct_of(layout), *arguments))

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        """Compile the method and return its signature."""
        found = [objects.member(layout, self.attribute) for layout in self.owner.layouts]
        pysigs = [_signature(method.__get__(self)) for method in found]
        shapes = {tuple((p.name, p.default) for p in s.parameters.values()) for s in pysigs}
        if len(shapes) > 1 and (keywords or len(arguments) < len(pysigs[0].parameters)):
            raise refusal(f"`{self.attribute}` has different arguments in the members of a list")
        folded = _fold(pysigs[0], arguments, keywords)
        each = [self.compiled(layout, folded).signature for layout in self.owner.layouts]
        returns = _unify(context, self.attribute, [signature.return_type for signature in each])
        return typing.signature(returns, *folded, recvr=self).replace(pysig=pysigs[0])


register_model(Function)(models.OpaqueModel)
register_model(Method)(objects.PairModel)


@typing.typeof.typeof_impl.register(Helper)
def _type_helper(helper: Helper, context: Any) -> Function:
    return Function(helper.function)


@imputils.lower_constant(Function)
def _helper(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return context.get_dummy_value()


@imputils.lower_builtin(Function, Function, types.VarArg(types.Any))
def _call_function(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    result = compile_function(signature.args[0].function, tuple(signature.args[1:]))
    return _call(context, builder, result, list(arguments[1:]), signature.return_type)


@imputils.lower_builtin(Method, Method, types.VarArg(types.Any))
def _call_method(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    method, wanted = signature.args[0], signature.return_type

    def emit(layout: Layout, data: Any) -> Any:
        result = method.compiled(layout, tuple(signature.args[1:]))
        values = [objects.point(builder, data, layout), *arguments[1:]]
        unbound = len(values) - len(result.signature.args)
        return _call(context, builder, result, values[unbound:], wanted)

    result_type = context.get_value_type(wanted)
    return objects.by_layout(builder, method.owner, arguments[0], result_type, emit)


def _attribute_type(context: Any, layout: Layout, name: str) -> Any:
    found = objects.member(layout, name)
    if isinstance(found, property):
        return compile_function(found.fget, (objects.struct_of(layout),)).signature.return_type
    if callable(found):
        return None
    return objects.field_type(context, layout, name, found)


@templates.infer_getattr
class _TypeAttribute(templates.AttributeTemplate):
    key = Struct

    def generic_resolve(self, owner: Struct, name: str) -> Any:
        kinds = [_attribute_type(self.context, layout, name) for layout in owner.layouts]
        if all(kind is None for kind in kinds):
            return Method(owner, name)
        return _unify(self.context, name, kinds)


@imputils.lower_getattr_generic(Struct)
def _attribute(context: Any, builder: Any, owner: Struct, value: Any, name: str) -> Any:
    wanted = context.typing_context.resolve_getattr(owner, name)
    if isinstance(wanted, Method):
        return value

    def emit(layout: Layout, data: Any) -> Any:
        found = objects.member(layout, name)
        if isinstance(found, property):
            getter = compile_function(found.fget, (objects.struct_of(layout),))
            return _call(context, builder, getter, [objects.point(builder, data, layout)], wanted)
        loaded = objects.load_field(context, builder, layout, name, found, data)
        kind = _attribute_type(context.typing_context, layout, name)
        return context.cast(builder, loaded, kind, wanted)

    return objects.by_layout(builder, owner, value, context.get_value_type(wanted), emit)
