package dev.holdgate.pack.worker;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdgate.pack.worker.Event.Kind;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Prints JUnit's progress as {@link Event}s. JUnit finds it on the class path, and outside a worker it does nothing. */
public final class Reporter implements TestExecutionListener {
    private static final int FRAMES = 16;

    private final boolean inWorker = System.getenv(Event.FINISHED_FILE) != null;
    private CompletableFuture<Void> alarm = new CompletableFuture<>();

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.getParentId().isPresent()) {
            report(Kind.START, test, "");
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (!reason.equals(Selection.ELSEWHERE)) {
            report(Kind.SKIP, test, ": " + reason);
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        switch (result.getStatus()) {
            case SUCCESSFUL -> report(test.isTest() ? Kind.PASS : Kind.END_OF_GROUP, test, "");
            case ABORTED ->
                report(
                        Kind.SKIP,
                        test,
                        ": " + result.getThrowable().map(Throwable::getMessage).orElse("aborted"));
            case FAILED -> {
                if (inWorker) {
                    result.getThrowable().ifPresent(Reporter::printFailure);
                    report(Kind.FAIL, test, "");
                    Runtime.getRuntime().halt(1);
                }
            }
        }
    }

    @Override
    public void testPlanExecutionFinished(TestPlan plan) {
        if (inWorker) {
            new Event(Kind.END_OF_RUN, "", "").print();
        }
    }

    private void report(Kind kind, TestIdentifier test, String remark) {
        if (inWorker) {
            new Event(kind, test.getUniqueId(), name(test) + remark).print();
            Thread thread = Thread.currentThread();
            long seconds = Long.parseLong(System.getenv(Event.STUCK_SECONDS));
            alarm.cancel(false);
            alarm = CompletableFuture.runAsync(
                    () -> print("stuck", thread.getStackTrace()),
                    CompletableFuture.delayedExecutor(seconds, SECONDS, Thread::startVirtualThread));
        }
    }

    private static String name(TestIdentifier test) {
        if (!(test.getSource().orElse(null) instanceof MethodSource method)) {
            return test.getDisplayName();
        }
        String name = method.getClassName().replaceAll(".*\\.", "") + "." + method.getMethodName();
        return test.getDisplayName().startsWith(method.getMethodName()) ? name : name + " " + test.getDisplayName();
    }

    private static void printFailure(Throwable failure) {
        print(failure.toString(), failure.getStackTrace());
        if (failure.getCause() != null) {
            System.out.print("caused by ");
            printFailure(failure.getCause());
        }
    }

    private static void print(String heading, StackTraceElement[] stack) {
        System.out.println(heading);
        Arrays.stream(stack)
                .filter(frame ->
                        !frame.getClassName().matches("org\\.junit\\..*|java\\.(lang\\.invoke|util\\.stream)\\..*"))
                .limit(FRAMES)
                .forEach(frame -> System.out.println("    at " + frame));
    }
}
