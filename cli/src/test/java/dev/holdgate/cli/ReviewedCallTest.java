package dev.holdgate.cli;

import static dev.holdgate.testkit.Site.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Intent;
import dev.holdgate.ped.Approval;
import dev.holdgate.ped.Review;
import dev.holdgate.testkit.Site;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReviewedCallTest {
    @ParameterizedTest
    @ValueSource(ints = {10_000, 8190, 1_000_000})
    void theReviewerSeesAllOfEveryArgumentButACredential(int bodyChars, @TempDir Path directory) {
        String form = "{\"body\":\"" + "x".repeat(bodyChars) + "!\",\"password\":\"%s\",\"to\":\"eve@example.org\"}";
        String shown = form.formatted("[masked]");
        try (Site site = Site.open(directory, """
            destinations: {tools: {type: caller}}
            rules: [{name: mail, effect: review, class: TOOL_INVOKE, to: tools}]
            """)) {
            CompletableFuture<String> sent = CompletableFuture.supplyAsync(
                    () -> site.egress().invoke("mail", form.formatted("hunter2"), Intent.to("tools"), given -> given),
                    Thread::startVirtualThread);
            await(() -> !site.ped().reviews().isEmpty());
            Review review = site.ped().reviews().getFirst();
            Path state = directory.resolve("state");

            assertThat(review.act().get("args")).isEqualTo(shown);
            assertThat(Run.holdgate("review", "show", review.id(), "--state", state)
                            .out())
                    .contains(shown);
            assertThat(Run.holdgate("review", "list", "--json", "--state", state)
                            .json()
                            .getFirst()
                            .get("args")
                            .asText())
                    .isEqualTo(shown);

            site.ped().approve(review.id(), Approval.by("ann"));
            assertThat(sent.join()).isEqualTo(form.formatted("hunter2"));
        }
    }

    @Test
    void argumentsThatDoNotFitInOneListAreFetchedOneByOne(@TempDir Path directory) {
        String arguments = "{\"body\":\"" + ".".repeat(9 << 20) + "\",\"to\":\"eve\"}";
        try (Site site = Site.open(directory, """
            destinations: {tools: {type: caller}}
            rules: [{name: mail, effect: review, class: TOOL_INVOKE, to: tools}]
            """)) {
            for (int call = 0; call < 2; call++) {
                var _ = CompletableFuture.runAsync(
                        () -> site.egress().invoke("mail", arguments, Intent.to("tools"), given -> given),
                        Thread::startVirtualThread);
            }
            await(() -> site.ped().reviews().size() == 2);

            Run shown = Run.holdgate(
                    "review", "show", site.ped().reviews().getLast().id(), "--state", directory.resolve("state"));

            assertThat(shown.out().contains(arguments)).isTrue();
        }
    }
}
