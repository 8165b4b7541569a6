"""Control flow and instructions that our own front end never makes, each with the values that it must give."""

import pytest

from engine import shader
from engine.base.limits import CONTROL_NESTING
from engine.shader import ShaderError, spirv
from engine.shader.ir.validate import validate
from tests.shader.assembly import pixel_shader
from tests.shader.judges import check_glsl, check_spirv, run

PHIS_THAT_SWAP = """
    OpBranch %head
    %head = OpLabel
    %a = OpPhi %int %1 %entry %b %next
    %b = OpPhi %int %2 %entry %a %next
    %i = OpPhi %int %0 %entry %j %next
    %more = OpSLessThan %bool %i %x
    OpLoopMerge %done %next None
    OpBranchConditional %more %next %done
    %next = OpLabel  %j = OpIAdd %int %i %1  OpBranch %head
    %done = OpLabel  %tens = OpIMul %int %a %10  %result = OpIAdd %int %tens %b
"""
ONE_BLOCK_LOOP_WHOSE_OLD_PHI_IS_USED_AFTER = """
    OpBranch %head
    %head = OpLabel
    %i = OpPhi %int %0 %entry %j %head
    %j = OpIAdd %int %i %1
    %more = OpSLessThan %bool %j %x
    OpLoopMerge %done %head None
    OpBranchConditional %more %head %done
    %done = OpLabel  %tens = OpIMul %int %i %10  %result = OpIAdd %int %tens %j
"""
TEST_AT_THE_END_AFTER_TWO_CONTINUES = """
    OpBranch %head
    %head = OpLabel
    %i = OpPhi %int %0 %entry %j %next
    %sum = OpPhi %int %0 %entry %new %next
    OpLoopMerge %done %next None
    OpBranch %body
    %body = OpLabel  %j = OpIAdd %int %i %1  %skip = OpIEqual %bool %i %1  OpBranchConditional %skip %next %add
    %add = OpLabel  %added = OpIAdd %int %sum %10  OpBranch %next
    %next = OpLabel
    %new = OpPhi %int %sum %body %added %add
    %stop = OpSGreaterThan %bool %j %x
    OpBranchConditional %stop %done %head
    %done = OpLabel  %result = OpIAdd %int %new %i
"""
FALLING_THROUGH_OUT_OF_ORDER_WITH_PHIS = """
    OpSelectionMerge %done None
    OpSwitch %x %other 0 %first 2 %second 3 %done
    %second = OpLabel  %p = OpPhi %int %5 %entry %q %first  OpBranch %done
    %first = OpLabel  %q = OpIAdd %int %x %7  OpBranch %second
    %other = OpLabel  OpBranch %done
    %done = OpLabel  %result = OpPhi %int %p %second %9 %other %minus %entry
"""
LEAVING_A_LOOP_FROM_A_SWITCH = """
    OpBranch %head
    %head = OpLabel
    %i = OpPhi %int %x %entry %j %next
    OpLoopMerge %done %next None
    OpBranch %body
    %body = OpLabel  %square = OpIMul %int %i %i
    OpSelectionMerge %joined None  OpSwitch %i %joined 2 %stop 5 %stop 0 %skip
    %stop = OpLabel  OpBranch %done
    %skip = OpLabel  OpBranch %next
    %joined = OpLabel  OpBranch %next
    %next = OpLabel  %j = OpIAdd %int %i %1  OpBranch %head
    %done = OpLabel  %result = OpCopyObject %int %square
"""
BRANCHING_TO_THE_MERGE_WITHOUT_A_MERGE = """
    %some = OpSGreaterThan %bool %x %0
    OpSelectionMerge %done None
    OpBranchConditional %some %first %done
    %first = OpLabel  %many = OpSGreaterThan %bool %x %2  OpBranchConditional %many %done %second
    %second = OpLabel  OpBranch %done
    %done = OpLabel  %result = OpPhi %int %1 %entry %2 %first %3 %second
"""
A_POINTER_THAT_ESCAPES_ITS_LOOP = """
    OpBranch %head
    %head = OpLabel
    %i = OpPhi %int %0 %entry %j %head
    %cell = OpAccessChain %int_ptr %table %i
    %j = OpIAdd %int %i %1
    %more = OpSLessThan %bool %i %x
    OpLoopMerge %done %head None
    OpBranchConditional %more %head %done
    %done = OpLabel  %result = OpLoad %int %cell
"""
BOTH_SIDES_THE_SAME = """
    OpSelectionMerge %done None
    OpBranchConditional %false %side %side
    %side = OpLabel  %result = OpIAdd %int %x %3  OpBranch %done
    %done = OpLabel
"""
ONLY_ON_ONE_PATH = BOTH_SIDES_THE_SAME.replace("%side %side", "%side %done")
TABLE = {
    "declarations": "%array = OpTypeArray %int %4  %array_ptr = OpTypePointer Function %array"
    " %values = OpConstantComposite %array %9 %7 %5 %3",
    "variables": "%table = OpVariable %array_ptr Function %values",
}
PAIR = {"declarations": "%pair = OpTypeStruct %int %int  %big = OpConstant %int 0x80000001"}
UNSIGNED_PAIR = {"declarations": "%pair = OpTypeStruct %uint %uint  %big = OpConstant %uint 0xfffffffe"}


def second_of(op, type):
    return f"""%y = {"OpBitcast" if type == "%uint" else "OpCopyObject"} {type} %x  %both = {op} %pair %y %big
        %second = OpCompositeExtract {type} %both 1  %result = OpBitcast %int %second"""


CASES = {
    "phis that swap": (PHIS_THAT_SWAP, {}, [12, 21, 12, 21]),
    "a loop of one block": (ONE_BLOCK_LOOP_WHOSE_OLD_PHI_IS_USED_AFTER, {}, [1, 1, 12, 23]),
    "a test at the end": (TEST_AT_THE_END_AFTER_TWO_CONTINUES, {}, [10, 11, 22, 33]),
    "falling through": (FALLING_THROUGH_OUT_OF_ORDER_WITH_PHIS, {}, [7, 9, 5, -1]),
    "leaving a loop from a switch": (LEAVING_A_LOOP_FROM_A_SWITCH, {}, [4, 4, 4, 25]),
    "no merge": (BRANCHING_TO_THE_MERGE_WITHOUT_A_MERGE, {}, [1, 3, 3, 2]),
    "both sides the same": (BOTH_SIDES_THE_SAME, {}, [3, 4, 5, 6]),
    "an escaping pointer": (A_POINTER_THAT_ESCAPES_ITS_LOOP, TABLE, [9, 7, 5, 3]),
    "carry": (second_of("OpIAddCarry", "%uint"), UNSIGNED_PAIR, [0, 0, 1, 1]),
    "borrow": (second_of("OpISubBorrow", "%uint"), UNSIGNED_PAIR, [1, 1, 1, 1]),
    "unsigned high product": (second_of("OpUMulExtended", "%uint"), UNSIGNED_PAIR, [0, 0, 1, 2]),
    "signed high product": (second_of("OpSMulExtended", "%int"), PAIR, [0, -1, -1, -2]),
    "unordered comparison": (
        "%y = OpFSub %float %fx %limit  %root = OpExtInst %float %std Sqrt %y"
        " %less = OpFUnordLessThan %bool %root %limit  %result = OpSelect %int %less %1 %0",
        {"declarations": "%limit = OpConstant %float 1"},
        [1, 1, 0, 0],
    ),
    "a sign that differs from the type's": (
        "%y = OpISub %int %x %2  %less = OpULessThan %bool %y %5  %result = OpSelect %int %less %1 %0",
        {},
        [0, 0, 1, 1],
    ),
    "a pointer to a global as a parameter": (
        "OpStore %global %x  %result = OpFunctionCall %int %change %global",
        {
            "declarations": "%global_ptr = OpTypePointer Private %int  %global = OpVariable %global_ptr Private"
            " %changer = OpTypeFunction %int %global_ptr",
            "functions": "%change = OpFunction %int None %changer  %p = OpFunctionParameter %global_ptr"
            " %start = OpLabel  %old = OpLoad %int %p  %new = OpIAdd %int %old %5  OpStore %p %new"
            " %seen = OpLoad %int %global  OpReturnValue %seen  OpFunctionEnd",
        },
        [5, 6, 7, 8],
    ),
}


@pytest.mark.parametrize(("code", "parts", "expected"), CASES.values(), ids=CASES)
def test_values(code, parts, expected):
    bytecode = pixel_shader(code, **parts)
    validate(spirv.read(bytecode))
    check_glsl(shader.to_glsl(bytecode), "ps")
    check_spirv(optimised := shader.optimize(bytecode))
    assert [run(each, size=(4, 1))[0, :, 0].tolist() for each in (bytecode, optimised)] == [expected] * 2


@pytest.mark.parametrize(
    ("code", "declarations", "message"),
    [
        ("%result = OpIAdd %int %x %fx", "", r"%\d+ = OpIAdd in 'main': operand 2 is float, but must be an integer"),
        ("%result = OpIAdd %int %x %later", "", r"%\d+ is not defined before it"),
        ("%result = OpIAdd %int %x %int", "", r"%\d+ is a type, not a value"),
        ("%result = OpCompositeExtract %int %at 0", "", "the result is int, but must be float"),
        ("%result = OpCompositeExtract %float %at 4", "", "float4 has no part 4"),
        ("%result = OpGroupNonUniformElect %bool %3", "", "OpGroupNonUniformElect in 'main': it is not supported"),
        (ONLY_ON_ONE_PATH, "", "is defined in block %\\d+, which some path to here avoids"),
        ("%next = OpLabel", "", "the block before it does not end in a branch or return"),
        ("OpBranch %next %next = OpLabel OpBranch %next %end = OpLabel", "", "control flow is not structured"),
        ("OpBranch %x %next = OpLabel", "", "is not a block of this function"),
        ("OpBranch %next %next = OpLabel %result = OpPhi %int %1 %next", "", "has no value for the branch"),
        ("OpReturnValue %x %next = OpLabel", "", r"the function's return takes \(\), not \(int\)"),
        ("%result = OpFunctionCall %void %main %x", "", r"'main' takes \(\), not \(int\)"),
        ("", "%long = OpTypeInt 64 1", "a 64-bit integer is not supported; use 32 bits"),
        ("", "%empty = OpTypeArray %int %0", "an array's length must be a positive integer"),
        ("", "%n = OpConstant %int 2000 %a = OpTypeArray %int %n %b = OpTypeArray %a %n", "is over the limit"),
        ("", 'OpEntryPoint Geometry %main "other"', "the Geometry stage is not supported"),
    ],
)
def test_the_instruction_at_fault_is_named(code, declarations, message):
    with pytest.raises(ShaderError, match=message):
        spirv.read(pixel_shader(code, declarations))


def test_nesting_on_both_sides_of_its_limit():
    def nested(depth):
        heads = [
            f"OpSelectionMerge %m{n} None OpBranchConditional %c %t{n} %m{n} %t{n} = OpLabel" for n in range(depth)
        ]
        ends = [f"OpBranch %m{n} %m{n} = OpLabel" for n in reversed(range(depth))]
        return pixel_shader(
            " ".join(["%result = OpNot %int %x %c = OpIEqual %bool %x %1", *heads, "OpStore %out %x", *ends])
        )

    assert shader.to_glsl(shader.optimize(nested(CONTROL_NESTING.most))).count("if (") == CONTROL_NESTING.most
    with pytest.raises(ShaderError, match="levels of nested control flow is over the limit"):
        shader.optimize(nested(CONTROL_NESTING.most + 1))
