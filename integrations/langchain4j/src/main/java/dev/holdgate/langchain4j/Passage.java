package dev.holdgate.langchain4j;

import dev.holdgate.Generation;
import dev.holdgate.Token;
import dev.holdgate.chat.Answer;
import dev.holdgate.spi.AnswerStream.Channel;
import dev.holdgate.spi.AnswerStream.Text;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An answer's text, or its thinking. A client may give it twice, in pieces and then whole, and the two need not agree:
 * Anthropic's puts a line break between blocks only in the whole.
 */
final class Passage {
    private final Answer answer;
    private final Channel channel;
    private final List<Token> tokens = new ArrayList<>();
    private boolean begun;
    private int sentChars;

    Passage(Answer answer, Channel channel) {
        this.answer = answer;
        this.channel = channel;
    }

    /** Adds a piece, and returns whatever that releases. */
    String write(String piece) {
        begun = true;
        String released = answer.write(channel, piece);
        sentChars += released.length();
        return released;
    }

    /** Returns what has been released since the last piece, if there were pieces. */
    String unsent() {
        return begun ? answer.released(channel).substring(sentChars) : "";
    }

    /** Adds what the whole has beyond the pieces. Blocks stand in for pieces, so that a match across them is found. */
    void writeRest(@Nullable String whole, List<String> blocks, List<Token> scored) {
        if (whole == null) {
            return;
        }
        if (!begun && blocks.size() > 1) {
            var _ = write(String.join("", blocks));
        }
        answer.beyond(channel, whole)
                .ifPresent(rest -> keep(answer.write(channel, rest, begun ? List.of() : scored), channel));
    }

    /**
     * Returns the whole as the application gets it, once the answer's candidate has been ended.
     *
     * @param tails what that end released
     */
    @Nullable
    String whole(@Nullable String whole, List<Token> scored, List<Text> tails, Generation.FinishReason why) {
        if (whole == null) {
            return null;
        }
        tails.forEach(tail -> keep(tail, channel));
        String released = answer.released(channel);
        if (isAllThatWasWritten(whole)) {
            // A stream's log probabilities come only at its end.
            if (begun && !scored.isEmpty()) {
                var _ = again(whole, scored, why);
            }
            return released;
        }
        // A match in the pieces may be none in the whole, so only a whole whose pieces had none is screened as it is.
        return isAllThatWasWritten(released) ? again(whole, scored, why) : released;
    }

    /** Returns the tokens whose log probabilities have been released. */
    List<Token> tokens() {
        return tokens;
    }

    private boolean isAllThatWasWritten(String text) {
        return answer.beyond(channel, text).filter(String::isEmpty).isPresent();
    }

    private String again(String whole, List<Token> scored, Generation.FinishReason why) {
        Channel second = new Channel(channel.candidate(), channel.place(), "whole");
        keep(answer.write(second, whole, scored), second);
        answer.end(second.candidate(), why).forEach(tail -> keep(tail, second));
        return answer.released(second);
    }

    private void keep(Text released, Channel wanted) {
        if (released.channel().equals(wanted)) {
            tokens.addAll(released.tokens());
        }
    }
}
