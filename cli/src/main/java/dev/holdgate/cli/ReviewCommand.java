package dev.holdgate.cli;

import static java.util.stream.Collectors.joining;

import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.ped.Consent;
import dev.holdgate.ped.Review;
import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.review.Reviewing;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that decide a running owner's pending acts. */
@Command(
        name = "review",
        description = "See and decide the acts that wait for review.",
        subcommands = {
            ReviewCommand.ListAll.class,
            ReviewCommand.Show.class,
            ReviewCommand.Approve.class,
            ReviewCommand.Deny.class
        })
final class ReviewCommand {
    private static final List<String> BRIEF =
            List.of("class", "to", "purpose", "tenant", "agent", "tool", "verb", "tensor", "bytes");

    /** Says who decides. */
    static final class Reviewer {
        @Option(
                names = "--reviewer",
                paramLabel = "NAME",
                description = "Who decides, for the log. Default: your login.")
        private String name = System.getProperty("user.name");
    }

    /** What they all have in common. */
    abstract static class Step extends Action {
        @Mixin
        private ExistingState state;

        @Option(names = "--json", description = "Print lines of JSON.")
        boolean json;

        /** Returns nothing if no owner is running, and so no act waits. */
        <T> Optional<T> ask(Owners.Request<T> request) {
            try {
                return Owners.askIfRunning(state.directory(), request);
            } catch (IllegalArgumentException e) {
                throw new Failure(ExitStatus.BAD_INPUT, Failure.reason(e), e);
            } catch (IOException e) {
                throw new Failure(ExitStatus.FAULT, Failure.reason(e), e);
            }
        }

        <T> T askRunning(Owners.Request<T> request) {
            return ask(request)
                    .orElseThrow(
                            () -> new Failure(
                                    ExitStatus.BAD_INPUT,
                                    state.directory()
                                            + ": no running owner can be reached there; an act waits only while its owner runs"));
        }

        void decided(String id, String decision, Reviewer reviewer) {
            JsonLine line =
                    new JsonLine().put("act", id).put("decision", decision).put("reviewer", reviewer.name);
            terminal.out().line(json ? line.toString() : decision + ": " + id + ", by " + reviewer.name);
        }
    }

    @Command(name = "list", description = "List the acts that wait, oldest first.")
    static final class ListAll extends Step {

        @Override
        ExitStatus run() {
            Optional<List<Review>> found = ask(owner -> print(owner.reviews()));
            List<Review> waiting = found.orElse(List.of());
            if (found.isEmpty()) {
                terminal.err().line("No running owner can be reached; an act waits only while its owner runs.");
            } else if (waiting.isEmpty() && !json) {
                terminal.err().line("Nothing waits for review.");
            }
            return ExitStatus.OK;
        }

        private List<Review> print(Reviewing reviews) throws IOException {
            List<Review> waiting = reviews.list();
            for (Review listed : waiting) {
                if (json) {
                    reviews.whole(listed).ifPresent(review -> terminal.out().line(json(review)));
                } else {
                    terminal.out().line(brief(listed));
                }
            }
            return waiting;
        }
    }

    @Command(name = "show", description = "Show one act, with all of a call's arguments but its credentials.")
    static final class Show extends Step {
        @Parameters(paramLabel = "ACT", description = "The act's identifier.")
        private String id;

        @Override
        ExitStatus run() {
            Review review = askRunning(owner -> {
                Review listed = owner.reviews().list().stream()
                        .filter(each -> each.id().equals(id))
                        .findFirst()
                        .orElseThrow(() -> Reviewing.notWaiting(id));
                return owner.reviews().whole(listed).orElseThrow(() -> Reviewing.notWaiting(id));
            });
            if (json) {
                terminal.out().line(json(review));
                return ExitStatus.OK;
            }
            show("act", review.id());
            show("rules", String.join(", ", review.rules()));
            show("since", review.since());
            show("deadline", review.deadline());
            review.act().forEach(this::show);
            return ExitStatus.OK;
        }

        private void show(String name, Object value) {
            terminal.out().line("%-19s  %s".formatted(name, value));
        }
    }

    @Command(name = "approve", description = "Let an act ask for authority again. Every other check still applies.")
    static final class Approve extends Step {
        @Parameters(paramLabel = "ACT", description = "The act's identifier.")
        private String id;

        @Mixin
        private Reviewer reviewer;

        @Option(
                names = "--for",
                paramLabel = "DURATION",
                converter = Typed.Time.class,
                description = "How long the approval lasts. Default: 5m.")
        private Duration validity = Consent.DEFAULT_VALIDITY;

        @Option(
                names = "--acts",
                paramLabel = "N",
                description = "Open an envelope for N like acts, this one included.")
        private long acts = 1;

        @Option(
                names = "--bytes",
                paramLabel = "SIZE",
                converter = Typed.Size.class,
                description = "The envelope's size. Default: N times this act's.")
        private @Nullable Long bytes;

        @Override
        ExitStatus run() {
            OptionalLong maxBytes = bytes == null ? OptionalLong.empty() : OptionalLong.of(bytes);
            askRunning(owner -> owner.reviews().approve(id, new Consent(reviewer.name, validity, acts, maxBytes)))
                    .forEach(covered -> decided(covered, "approved", reviewer));
            return ExitStatus.OK;
        }
    }

    @Command(name = "deny", description = "Deny an act.")
    static final class Deny extends Step {
        @Parameters(paramLabel = "ACT", description = "The act's identifier.")
        private String id;

        @Mixin
        private Reviewer reviewer;

        @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the act's caller and the log.")
        private String reason = "";

        @Override
        ExitStatus run() {
            var _ = askRunning(owner -> {
                owner.reviews().deny(id, reviewer.name, reason);
                return true;
            });
            decided(id, "denied", reviewer);
            return ExitStatus.OK;
        }
    }

    private static String brief(Review review) {
        return review.id() + "  " + String.join(", ", review.rules()) + "  "
                + BRIEF.stream()
                        .filter(review.act()::containsKey)
                        .map(field -> field + "=" + review.act().get(field))
                        .collect(joining(" "));
    }

    private static JsonLine json(Review review) {
        JsonLine line = new JsonLine()
                .put("act", review.id())
                .putTexts("rules", review.rules())
                .put("since", review.since().toString())
                .put("deadline", review.deadline().toString());
        review.act().forEach(line::put);
        return line;
    }
}
