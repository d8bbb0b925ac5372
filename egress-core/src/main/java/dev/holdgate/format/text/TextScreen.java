package dev.holdgate.format.text;

import dev.holdgate.Refusal;
import dev.holdgate.Token;
import dev.holdgate.format.pattern.ContentRules;
import java.util.List;
import java.util.Map;

/**
 * What stands between a stream's writer and the sink. The writer feeds it, and the sink gives it the rules in force and takes
 * the text that they have passed. One thread at a time calls it.
 */
public sealed interface TextScreen permits PlainScreen, TokenScreen, AnswerScreen {
    /** Goes on under an authority's rules, which bind all the text that has not been taken. */
    void adopt(ContentRules rules) throws Refusal;

    /** Ends the text, because its writer has no more. */
    void end() throws Refusal;

    /** Returns whether the text has ended. Some of it may still wait to be taken. */
    boolean hasEnded();

    /** Returns whether there is anything to {@link #take}. */
    boolean hasSettled();

    /** Takes the text that is settled. The next call reuses it. */
    StringBuilder take();

    /** Returns the tokens whose text ends in what was last taken. */
    default List<Token> tokens() {
        return List.of();
    }

    /** Returns how many tokens the text has, if they are counted. Any thread may call. */
    default long count() {
        return 0;
    }

    /** Returns whether the text has ended at a stop string. What the rules find after one is no part of it. */
    default boolean isStopped() {
        return false;
    }

    /** Wipes the text that is left, and returns the number of matches for each name that has any. */
    Map<String, Long> close();
}
