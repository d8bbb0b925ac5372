package dev.holdgate.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.holdgate.Code;
import dev.holdgate.Destination;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Tensor;
import dev.holdgate.ped.Approval;
import dev.holdgate.testkit.DocExamples;
import dev.holdgate.testkit.Site;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.tools.ToolProvider;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

class HoldgateExtensionTest {
    private static final String POLICY = """
            version: 1
            destinations: {inbox: {type: buffer}}
            rules:
              - name: tools
                effect: allow
                class: TOOL_INVOKE
                budget: {acts: 2, per: tenant, window: 1d}
                content: {name: order, pattern: 'ORD-\\d+', action: redact}
              - {name: tensors, effect: allow, class: ACCELERATOR_EGRESS, to: inbox}
              - {name: careful, effect: review, class: ACCELERATOR_EGRESS}
            """;

    @RegisterExtension
    final HoldgateExtension holdgate = HoldgateExtension.withPolicy(POLICY)
            .configure(builder -> builder.destination("inbox", Destination.buffer(ByteBuffer.allocate(64))));

    private void call(String tenant) {
        holdgate.egress().invoke("find", "", Intent.to("tools").tenant(tenant), _ -> "ORD-1 and ORD-2");
    }

    private static TestExecutionSummary run(Class<?> tests) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(selectClass(tests))
                                .build(),
                        listener);
        return listener.getSummary();
    }

    @Test
    void theGuidesExamplePasses(@TempDir Path directory) throws Exception {
        Path source = Files.writeString(
                directory.resolve("RefundsTest.java"),
                DocExamples.blocks("docs/testing.md", "java").getFirst());
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();

        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
            TestExecutionSummary summary = run(loader.loadClass("RefundsTest"));

            assertThat(summary.getFailures())
                    .map(TestExecutionSummary.Failure::getException)
                    .isEmpty();
            assertThat(summary.getTestsSucceededCount()).isEqualTo(1);
        }
    }

    @Test
    void eachAssertionPassesForTheTruthAndOtherwiseListsTheActs() {
        List.of("acme", "acme", "globex").forEach(this::call);
        Site.denial(() -> call("acme"));

        Acts acts = holdgate.acts().ofTenant("acme").ofClass("TOOL_INVOKE");

        acts.assertCount(3).assertReleased(2).assertDenied(1).assertPending(0).assertMatches(4, "order");
        acts.assertDenied(1, Code.SCOPE_MISMATCH).assertDeniedBy(1, "tools");
        acts.ofClass("DATA_EXPORT").assertCount(0);
        assertThat(List.<ThrowingCallable>of(
                        () -> acts.assertCount(4),
                        () -> acts.assertReleased(3),
                        () -> acts.assertDenied(0),
                        () -> acts.assertPending(1),
                        () -> acts.assertMatches(4, "email"),
                        () -> acts.assertDenied(1, Code.FAIL_CLOSED),
                        () -> acts.assertDeniedBy(1, "tool")))
                .allSatisfy(wrong -> assertThatThrownBy(wrong)
                        .isInstanceOf(AssertionError.class)
                        .hasMessageContainingAll("among 3 acts", "TOOL_INVOKE of acme: EF-012 (tools)")
                        .hasMessageNotContaining("ORD-1"));
    }

    @Test
    void aReviewedActIsThereOnceWithItsLatestOutcome() {
        Outcome.Pending pending = (Outcome.Pending) holdgate.egress()
                .hold(Tensor.of(new float[3]), Intent.to("inbox"))
                .release()
                .join();
        holdgate.acts().assertPending(1);

        holdgate.ped().approve(holdgate.ped().reviews().getFirst().id(), Approval.by("kim"));
        pending.afterReview().join();

        holdgate.acts().assertCount(1).assertReleased(1);
    }

    @Test
    void aRecorderHasItsOwnActsAloneEvenBehindASlowListener() {
        holdgate.egress().addListener(_ -> LockSupport.parkNanos(50_000_000));
        call("before");
        ActRecorder recorder = ActRecorder.on(holdgate.egress());
        try (recorder) {
            call("during");
            recorder.acts().assertCount(1);
            call("during");
        }
        call("after");

        recorder.acts().assertCount(2).ofTenant("during").assertReleased(2);
    }

    /** Only the next test runs it. */
    static class Repeated {
        static final List<Path> DIRECTORIES = new ArrayList<>();

        @RegisterExtension
        static final HoldgateExtension HOLDGATE = HoldgateExtension.withPolicy(
                "version: 1\nrules: [{name: r, effect: allow, class: TOOL_INVOKE, budget: {acts: 1, window: 1d}}]");

        @RepeatedTest(2)
        void spendsTheBudget() {
            DIRECTORIES.add(HOLDGATE.directory());
            HOLDGATE.egress().invoke("find", "", Intent.to("tools"), _ -> "");
            HOLDGATE.acts().assertReleased(1);
        }
    }

    @Test
    void eachTestHasANewStateAndLeavesNoFile() {
        assertThat(run(Repeated.class).getTestsSucceededCount()).isEqualTo(2);

        assertThat(Repeated.DIRECTORIES).hasSize(2).noneMatch(Files::exists);
        assertThatIllegalStateException()
                .isThrownBy(Repeated.HOLDGATE::egress)
                .withMessageContaining("@RegisterExtension");
    }

    /** Only the next test runs it. */
    static class WithoutItsFile {
        @RegisterExtension
        static final HoldgateExtension HOLDGATE = HoldgateExtension.withPolicyFile(Path.of("absent.yaml"));

        @RepeatedTest(2)
        void neverStarts() {
            HOLDGATE.acts().assertCount(0);
        }
    }

    @Test
    void aPolicyThatCannotBeLoadedFailsEachTestAndSaysWhy() {
        assertThat(run(WithoutItsFile.class).getFailures())
                .hasSize(2)
                .allSatisfy(failure -> assertThat(failure.getException())
                        .hasMessageContaining("absent.yaml")
                        .hasNoSuppressedExceptions());
    }
}
