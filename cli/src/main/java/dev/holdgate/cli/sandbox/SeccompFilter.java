package dev.holdgate.cli.sandbox;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** A classic BPF program that refuses the system calls which reach past the sandbox's namespaces. */
final class SeccompFilter {
    private enum Call {
        // The keyrings are shared with the host, and outlive the sandbox.
        ADD_KEY(248, 217),
        REQUEST_KEY(249, 218),
        KEYCTL(250, 219),
        // A ring can make sockets without this filter seeing it.
        IO_URING_SETUP(425, 425),
        // These could alter the sandbox's first process, so that it survives Holdgate.
        PTRACE(101, 117),
        PROCESS_VM_WRITEV(311, 271),
        // These watch the kernel or run code in it.
        SYSLOG(103, 116),
        PERF_EVENT_OPEN(298, 241),
        BPF(321, 280),
        USERFAULTFD(323, 282),
        // These are refused only with some arguments.
        SOCKET(41, 198),
        SETRLIMIT(160, 164),
        PRLIMIT64(302, 261);

        private final int x86;
        private final int arm;

        Call(int x86, int arm) {
            this.x86 = x86;
            this.arm = arm;
        }
    }

    /** Unix, IPv4, IPv6 and netlink. Others, such as a virtual machine's vsock, ignore the network namespace. */
    private static final List<Integer> SOCKET_FAMILIES = List.of(1, 2, 10, 16);

    private static final int RLIMIT_CORE = 4;
    private static final int FIRST_X32_CALL = 0x40000000;

    // Offsets in struct seccomp_data. An argument has 64 bits, the low half first.
    private static final int NUMBER = 0;
    private static final int ARCHITECTURE = 4;
    private static final int ARGUMENTS = 16;

    private static final int LOAD = 0x20;
    private static final int IF_EQUAL = 0x15;
    private static final int IF_AT_LEAST = 0x35;
    private static final int RETURN = 0x06;

    private static final int ALLOW = 0x7fff0000;
    private static final int SUCCEED_WITHOUT_EFFECT = 0x50000;
    private static final int EPERM = 0x50001;
    private static final int ENOSYS = 0x50026;
    private static final int EAFNOSUPPORT = 0x50061;

    private final ByteBuffer program = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);

    private SeccompFilter() {}

    static byte[] compile(Architecture architecture) {
        SeccompFilter filter = new SeccompFilter();
        boolean x86 = architecture == Architecture.X86_64;
        filter.add(LOAD, ARCHITECTURE);
        filter.jump(IF_EQUAL, x86 ? 0xc000003e : 0xc00000b7, 1, 0);
        filter.add(RETURN, ENOSYS);
        filter.add(LOAD, NUMBER);
        filter.jump(IF_AT_LEAST, FIRST_X32_CALL, 0, 1);
        filter.add(RETURN, ENOSYS);
        for (Call call : Call.values()) {
            int number = x86 ? call.x86 : call.arm;
            switch (call) {
                case SOCKET -> filter.limitFamilies(number);
                case SETRLIMIT -> filter.keepCoreLimit(number, 0);
                case PRLIMIT64 -> filter.keepCoreLimit(number, 1);
                default -> {
                    filter.jump(IF_EQUAL, number, 0, 1);
                    filter.add(RETURN, EPERM);
                }
            }
        }
        filter.add(RETURN, ALLOW);
        return Arrays.copyOf(filter.program.array(), filter.program.position());
    }

    private void limitFamilies(int call) {
        int count = SOCKET_FAMILIES.size();
        jump(IF_EQUAL, call, 0, count + 3);
        add(LOAD, ARGUMENTS);
        for (int i = 0; i < count; i++) {
            jump(IF_EQUAL, SOCKET_FAMILIES.get(i), count - i, 0);
        }
        add(RETURN, EAFNOSUPPORT);
        add(RETURN, ALLOW);
    }

    /** Many programs turn core dumps off, so the call seems to work. The new limit is the argument after the resource. */
    private void keepCoreLimit(int call, int resourceArgument) {
        int resource = ARGUMENTS + 8 * resourceArgument;
        jump(IF_EQUAL, call, 0, 8);
        add(LOAD, resource);
        jump(IF_EQUAL, RLIMIT_CORE, 0, 5);
        add(LOAD, resource + 8);
        jump(IF_EQUAL, 0, 0, 2);
        add(LOAD, resource + 12);
        jump(IF_EQUAL, 0, 1, 0);
        add(RETURN, SUCCEED_WITHOUT_EFFECT);
        add(RETURN, ALLOW);
    }

    private void add(int operation, int operand) {
        jump(operation, operand, 0, 0);
    }

    private void jump(int operation, int operand, int skipIfTrue, int skipIfFalse) {
        program.putShort((short) operation)
                .put((byte) skipIfTrue)
                .put((byte) skipIfFalse)
                .putInt(operand);
    }
}
