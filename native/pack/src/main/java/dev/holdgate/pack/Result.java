package dev.holdgate.pack;

/** How a part ended. */
record Result(Status status, String detail) {
    /** From best to worst. The worst of a run gives its exit status. */
    enum Status {
        PASSED("passed", 0),
        NOT_RUN("NOT RUN", 3),
        FAILED("FAILED", 1);

        final String label;
        final int exitStatus;

        Status(String label, int exitStatus) {
            this.label = label;
            this.exitStatus = exitStatus;
        }
    }

    static Result notRun(String reason) {
        return new Result(Status.NOT_RUN, reason);
    }

    static Result failed(String reason) {
        return new Result(Status.FAILED, reason);
    }
}
