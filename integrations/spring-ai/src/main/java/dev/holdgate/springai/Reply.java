package dev.holdgate.springai;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.holdgate.Egress;
import dev.holdgate.Generation.FinishReason;
import dev.holdgate.Intent;
import dev.holdgate.chat.Answer;
import dev.holdgate.spi.AnswerStream.Channel;
import dev.holdgate.spi.AnswerStream.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.metadata.Usage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.util.CollectionUtils;

/**
 * One answer, chunk by chunk. A finish reason does not prove that no more text will come, so texts are ended only when the
 * provider's stream is. A chunk that has one waits until then, so that what was held back can go before it.
 */
final class Reply implements AutoCloseable {
    private static final Set<String> CHOSEN_ENDS = Set.of("stop", "end_turn", "tool_calls", "tool_use");

    /** How many chunks with no content, such as those for usage, may queue behind one that waits. */
    private static final int MAX_WAITING = 64;

    private final Answer answer;
    private final Seals seals;
    private final AnswerOutcome outcome;
    private final boolean hasStopStrings;

    private final List<Chunk> waiting = new ArrayList<>();
    private final Map<Channel, Written> written = new LinkedHashMap<>();

    /** For each candidate, the last draft that had content or a finish reason. */
    private final Map<Integer, Draft> latest = new LinkedHashMap<>();

    /** The candidates of which something has been held back or redacted. */
    private final Set<Integer> changed = new HashSet<>();

    private ChatResponseMetadata latestMetadata = new ChatResponseMetadata();

    private record Chunk(List<Draft> drafts, ChatResponseMetadata metadata) {
        Chunk only(Predicate<Draft> kept) {
            return new Chunk(drafts.stream().filter(kept).toList(), metadata);
        }
    }

    /** All of a text as the model wrote it, and the last draft that added to it. */
    private record Written(StringBuilder text, Draft last) {}

    /** Opens the act, and so throws if the request is denied. */
    Reply(Egress egress, Intent intent, ChatOptions options) {
        seals = new Seals(egress, intent);
        hasStopStrings = !CollectionUtils.isEmpty(options.getStopSequences());
        answer = Answer.open(egress, intent, Parameters.of(options));
        outcome = new AnswerOutcome(answer);
    }

    ChatResponse whole(ChatResponse raw) {
        Chunk chunk = screen(raw);
        waiting.add(chunk);
        var _ = end("stop");
        // Holding text back moves it into the next part. If nothing was redacted, each part can have its own again.
        written.forEach((channel, all) -> {
            if (answer.released(channel).contentEquals(all.text)) {
                chunk.drafts.forEach(draft -> draft.releaseUnchanged(channel));
            }
        });
        return finish(waiting).getFirst();
    }

    /** Returns the chunks that can go on, now that this one has come. */
    List<ChatResponse> next(ChatResponse raw) {
        Chunk chunk = screen(raw);
        List<Chunk> ready = new ArrayList<>();
        boolean queues = !waiting.isEmpty() && waiting.size() < MAX_WAITING;
        if (chunk.drafts.stream().anyMatch(draft -> draft.hasContent() || draft.isFinal())) {
            ready.addAll(overtakenBy(chunk));
            queues = chunk.drafts.stream().anyMatch(Draft::isFinal);
        }
        (queues ? waiting : ready).add(chunk);
        return ready.stream().map(this::build).toList();
    }

    /** Takes what need wait no longer. The end of another candidate still waits if some of its text may be held back. */
    private List<Chunk> overtakenBy(Chunk next) {
        Predicate<Draft> stays = draft -> draft.isFinal()
                && changed.contains(draft.candidate)
                && next.drafts.stream()
                        .noneMatch(
                                later -> later.candidate == draft.candidate && (later.hasContent() || later.isFinal()));
        List<Chunk> ready = waiting.stream()
                .filter(chunk ->
                        chunk.drafts.isEmpty() || !chunk.drafts.stream().allMatch(stays))
                .map(chunk -> chunk.only(stays.negate()))
                .toList();
        waiting.replaceAll(chunk -> chunk.only(stays));
        waiting.removeIf(chunk -> chunk.drafts.isEmpty());
        return ready;
    }

    /** Ends a stream that the provider has completed, and returns its last chunks. */
    List<ChatResponse> rest() {
        List<Chunk> last = end("");
        last.addAll(waiting);
        return finish(last);
    }

    private Chunk screen(ChatResponse raw) {
        Usage usage = raw.getMetadata().getUsage();
        answer.countUsage(usage.getPromptTokens(), usage.getCompletionTokens(), usage.getTotalTokens());
        List<Draft> drafts = Draft.of(raw.getResults());
        for (Draft draft : drafts) {
            draft.pieces(this::soFar).forEach((channel, piece) -> write(draft, channel, piece));
            draft.screenCalls(answer);
            if (draft.hasContent() || draft.finishReason().isPresent()) {
                latest.put(draft.candidate, draft);
            }
        }
        latestMetadata = raw.getMetadata();
        return new Chunk(drafts, latestMetadata);
    }

    private StringBuilder soFar(Channel channel) {
        Written before = written.get(channel);
        return before == null ? new StringBuilder() : before.text;
    }

    private void write(Draft draft, Channel channel, String piece) {
        String released = answer.write(channel, piece);
        written.put(channel, new Written(soFar(channel).append(piece), draft));
        draft.release(channel, released);
        if (!released.equals(piece)) {
            changed.add(draft.candidate);
        }
    }

    /**
     * Ends every text. What was held back joins the draft that it came in, if that still waits, and is otherwise returned as a
     * chunk of its own, since the tool loop hides a chunk with a tool call from the application.
     *
     * @param unstated the finish reason of a candidate that has none
     */
    private List<Chunk> end(String unstated) {
        List<Chunk> added = new ArrayList<>();
        latest.forEach((candidate, last) -> {
            // A stop string could have been chosen to end the text just short of a match.
            boolean chosen = !hasStopStrings
                    && CHOSEN_ENDS.contains(last.finishReason().orElse(unstated).toLowerCase(Locale.ROOT));
            List<Text> tails = new ArrayList<>(answer.end(candidate, chosen ? FinishReason.STOP : FinishReason.LENGTH));
            // Thoughts that come as content go last, so that they do not split the answer's last word from the rest.
            Channel thoughts = Channel.thinking(candidate);
            tails.sort(comparing(tail -> tail.channel().equals(thoughts)));
            for (Text tail : tails) {
                Draft source = requireNonNull(written.get(tail.channel())).last;
                (isWaiting(source) ? source : add(added, source, last)).release(tail.channel(), tail.text());
                // Spring AI takes a whole stream for a thought if its last chunk is one.
                Written text = written.get(Channel.text(candidate));
                if (tail.channel().equals(thoughts) && !isWaiting(source) && text != null) {
                    var _ = add(added, text.last, last);
                }
            }
        });
        written.forEach((channel, all) -> {
            if (all.last.needsOriginal(channel, !answer.released(channel).contentEquals(all.text))) {
                Draft last = requireNonNull(latest.get(channel.candidate()));
                (isWaiting(last) ? last : add(added, all.last, last))
                        .carryOriginal(channel, all.text.toString(), all.last);
            }
        });
        return added;
    }

    private boolean isWaiting(Draft draft) {
        return waiting.stream().anyMatch(chunk -> chunk.drafts.contains(draft));
    }

    /** Adds an empty chunk. If none of its candidate's will follow, it repeats the finish reason and the usage. */
    private Draft add(List<Chunk> added, Draft like, Draft last) {
        boolean ends = !isWaiting(last);
        Draft draft = like.emptyCopy(ends ? last.finishReason().orElse(null) : null);
        ChatResponseMetadata named = ChatResponseMetadata.builder()
                .id(latestMetadata.getId())
                .model(latestMetadata.getModel())
                .build();
        added.add(new Chunk(List.of(draft), ends ? latestMetadata : named));
        return draft;
    }

    /** The application sees the end only once the act is released. */
    private List<ChatResponse> finish(List<Chunk> chunks) {
        List<ChatResponse> responses = chunks.stream().map(this::build).toList();
        var _ = answer.finish();
        return responses;
    }

    private ChatResponse build(Chunk chunk) {
        return new ChatResponse(
                chunk.drafts.stream().map(draft -> draft.build(answer, seals)).toList(),
                PlainMetadata.of(chunk.metadata)
                        .keyValue(AnswerOutcome.KEY, outcome)
                        .build());
    }

    void fail(Throwable failure) {
        answer.fail(failure);
    }

    void whenCut(Runnable listener) {
        answer.whenCut(_ -> listener.run());
    }

    @Override
    public void close() {
        answer.close();
    }
}
