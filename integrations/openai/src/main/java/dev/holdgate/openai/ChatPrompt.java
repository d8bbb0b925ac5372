package dev.holdgate.openai;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Builds a chat's messages, tools and format again from the members that are known, so that nothing else reaches a model server. */
final class ChatPrompt {
    private static final int MAX_TOOLS = 512;

    private ChatPrompt() {}

    static void copy(Parameters body, ObjectNode into) throws ApiException {
        ArrayNode messages = into.putArray("messages");
        for (Parameters message : body.objects("messages")) {
            message(message, messages.addObject());
        }
        if (body.hasItems("tools")) {
            tools(body, into);
        } else {
            body.only("tool_choice", "none", "auto");
            body.ignore("parallel_tool_calls");
        }
        if (body.has("response_format")) {
            format(body.object("response_format"), into.putObject("response_format"));
        }
        if (body.has("reasoning_effort")) {
            into.put(
                    "reasoning_effort",
                    body.oneOf("reasoning_effort", "none", "minimal", "low", "medium", "high", "xhigh"));
        }
        Parameters template = body.object("chat_template_kwargs");
        if (template.has("enable_thinking")) {
            into.putObject("chat_template_kwargs").put("enable_thinking", template.flag("enable_thinking"));
        }
        template.refuseRest();
    }

    private static void message(Parameters message, ObjectNode into) throws ApiException {
        into.put("role", message.oneOf("role", "system", "developer", "user", "assistant", "tool"));
        if (message.get("content").isArray()) {
            ArrayNode parts = into.putArray("content");
            for (Parameters part : message.objects("content")) {
                part(part, parts.addObject());
            }
        } else if (message.has("content") || !into.get("role").asText().equals("assistant")) {
            into.put("content", message.string("content"));
        } else {
            into.putNull("content");
        }
        strings(message, into, "name", "tool_call_id", "reasoning_content", "reasoning", "refusal");
        if (message.hasItems("tool_calls")) {
            ArrayNode calls = into.putArray("tool_calls");
            for (Parameters call : message.objects("tool_calls")) {
                ObjectNode copy =
                        calls.addObject().put("id", call.string("id")).put("type", call.oneOf("type", "function"));
                Parameters function = call.object("function");
                copy.putObject("function")
                        .put("name", function.string("name"))
                        .put("arguments", function.string("arguments"));
                // OpenAI's clients add these to the messages that they return, and applications send those back.
                call.ignore("index");
                function.ignore("parsed_arguments");
                function.refuseRest();
                call.refuseRest();
            }
        }
        message.ignore("annotations", "parsed");
        message.refuseRest();
    }

    private static void part(Parameters part, ObjectNode into) throws ApiException {
        String type = part.oneOf("type", "text", "image_url", "input_audio");
        into.put("type", type);
        if (type.equals("text")) {
            into.put(type, part.string(type));
        } else {
            Parameters media = part.object(type);
            // Any other URL would have the model server fetch it, or read a file.
            if (type.equals("image_url") && !media.string("url").startsWith("data:")) {
                throw media.invalid("url", "must be a data: URL");
            }
            if (type.equals("input_audio") && !media.string("data").matches("[A-Za-z0-9+/=\\s]*+")) {
                throw media.invalid("data", "must be base64");
            }
            strings(
                    media,
                    into.putObject(type),
                    type.equals("image_url") ? new String[] {"url", "detail"} : new String[] {"data", "format"});
            media.refuseRest();
        }
        part.ignore("prompt_cache_breakpoint");
        part.refuseRest();
    }

    private static void tools(Parameters body, ObjectNode into) throws ApiException {
        ArrayNode tools = into.putArray("tools");
        for (Parameters tool : body.objects("tools")) {
            ObjectNode copy = tools.addObject().put("type", tool.oneOf("type", "function"));
            schema(tool.object("function"), "parameters", copy.putObject("function"));
            tool.refuseRest();
        }
        if (tools.size() > MAX_TOOLS) {
            throw body.invalid("tools", "must have at most " + MAX_TOOLS + " items");
        }
        if (body.get("tool_choice").isObject()) {
            Parameters choice = body.object("tool_choice");
            Parameters function = choice.object("function");
            into.putObject("tool_choice")
                    .put("type", choice.oneOf("type", "function"))
                    .putObject("function")
                    .put("name", function.string("name"));
            function.refuseRest();
            choice.refuseRest();
        } else if (body.has("tool_choice")) {
            into.put("tool_choice", body.oneOf("tool_choice", "none", "auto", "required"));
        }
        if (body.has("parallel_tool_calls")) {
            into.put("parallel_tool_calls", body.flag("parallel_tool_calls"));
        }
    }

    private static void format(Parameters format, ObjectNode into) throws ApiException {
        String type = format.oneOf("type", "text", "json_object", "json_schema");
        into.put("type", type);
        if (type.equals("json_schema")) {
            schema(format.object(type), "schema", into.putObject(type));
        }
        format.refuseRest();
    }

    /** Copies a name with its JSON Schema, which is the client's own text. */
    private static void schema(Parameters named, String field, ObjectNode into) throws ApiException {
        into.put("name", named.string("name"));
        strings(named, into, "description");
        if (named.has(field)) {
            var _ = named.object(field);
            into.set(field, named.get(field));
        }
        if (named.has("strict")) {
            into.put("strict", named.flag("strict"));
        }
        named.refuseRest();
    }

    private static void strings(Parameters from, ObjectNode into, String... names) throws ApiException {
        for (String name : names) {
            if (from.has(name)) {
                into.put(name, from.string(name));
            }
        }
    }
}
