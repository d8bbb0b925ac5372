package dev.holdgate.langchain4j;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome;
import dev.holdgate.Refusal;
import dev.holdgate.ResultWithheldException;
import dev.holdgate.chat.Answer;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.spi.ResultScreen;
import dev.holdgate.spi.ToolCall;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.service.tool.ToolExecutionResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts a tool's result through content rules. */
final class ToolResults {

    private ToolResults() {}

    /** Attributes that are objects are dropped. */
    static ToolExecutionResult screen(ToolExecutionResult raw, ResultScreen screen) throws Refusal {
        List<Content> contents = new ArrayList<>();
        for (Content content : raw.resultContents()) {
            if (!(content instanceof TextContent text)) {
                throw screen.unreadable("content of the type " + content.type());
            }
            String shown = screen.text(text.text());
            contents.add(shown.equals(text.text()) ? text : TextContent.from(shown));
        }
        Map<String, Object> attributes = new HashMap<>();
        for (Map.Entry<String, Object> each : raw.attributes().entrySet()) {
            if (each.getValue() instanceof String
                    || each.getValue() instanceof Number
                    || each.getValue() instanceof Boolean) {
                attributes.put(each.getKey(), ToolCall.screenPlain(each.getValue(), screen));
            }
        }
        return ToolExecutionResult.builder()
                .isError(raw.isError())
                .result(object(raw, contents))
                .resultContents(contents)
                .attributes(attributes)
                .build();
    }

    /** Releases a result that goes straight to the application, as an answer. */
    static ToolExecutionResult asAnswer(ToolExecutionResult raw, Egress egress, Intent intent) {
        try {
            List<Content> contents = new ArrayList<>();
            for (Content content : raw.resultContents()) {
                if (!(content instanceof TextContent text)) {
                    throw ResultScreen.cannotScreen("content of the type " + content.type(), Place.TEXT);
                }
                contents.add(TextContent.from(Answer.whole(egress, intent, text.text())));
            }
            return ToolExecutionResult.builder()
                    .result(object(raw, contents))
                    .resultContents(contents)
                    .attributes(raw.attributes())
                    .build();
        } catch (Refusal unreadable) {
            return error(ResultWithheldException.words(unreadable.denied()));
        } catch (NotReleasedException withheld) {
            return error(ResultWithheldException.words((Outcome.Denied) withheld.outcome()));
        }
    }

    /** The tool's own object comes along only if its text has needed no redaction. A string is redacted with its text. */
    private static @Nullable Object object(ToolExecutionResult raw, List<Content> screened) {
        if (screened.equals(raw.resultContents())) {
            return raw.result();
        }
        return raw.result() instanceof String && screened.getFirst() instanceof TextContent text ? text.text() : null;
    }

    static ToolExecutionResult error(String words) {
        return ToolExecutionResult.builder().isError(true).resultText(words).build();
    }
}
