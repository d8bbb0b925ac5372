package dev.holdgate.pack.worker;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;

/** Leaves out the tests that belong to another share, or that an earlier worker has dealt with. */
public final class Selection implements ExecutionCondition, InvocationInterceptor {
    static final String ELSEWHERE = "another worker has it";

    private final int shares = Integer.getInteger("holdgate.pack.shares", 1);
    private final int share = Integer.getInteger("holdgate.pack.share", 0);
    private final Set<String> finished;

    public Selection() throws IOException {
        finished = Set.copyOf(Files.readAllLines(Path.of(System.getenv(Event.FINISHED_FILE))));
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        return !finished.contains(context.getUniqueId())
                        && context.getTestMethod().map(this::isOurs).orElse(true)
                ? ConditionEvaluationResult.enabled(null)
                : ConditionEvaluationResult.disabled(ELSEWHERE);
    }

    private boolean isOurs(Method test) {
        return Math.floorMod(test.getName().hashCode(), shares) == share;
    }

    /** JUnit evaluates no condition for a dynamic test. */
    @Override
    public void interceptDynamicTest(
            Invocation<@Nullable Void> invocation, DynamicTestInvocationContext test, ExtensionContext context)
            throws Throwable {
        if (finished.contains(context.getUniqueId())) {
            invocation.skip();
        } else {
            invocation.proceed();
        }
    }
}
