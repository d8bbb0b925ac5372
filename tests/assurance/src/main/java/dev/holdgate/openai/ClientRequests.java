package dev.holdgate.openai;

import static dev.holdgate.assurance.fuzz.Format.require;
import static dev.holdgate.assurance.fuzz.Format.texts;

import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import dev.holdgate.assurance.fuzz.Format;
import java.util.Arrays;
import java.util.List;

/** The bodies that clients send to each route. */
public enum ClientRequests implements Format {
    CHAT,
    COMPLETION,
    EMBEDDING,
    RELAYED_CHAT,
    RELAYED_COMPLETION;

    @Override
    public boolean read(byte[] input) throws ApiException {
        Choices choices = this == CHAT || this == RELAYED_CHAT ? Choices.CHAT : Choices.COMPLETION;
        RelayedRequest relayed = null;
        try {
            Parameters body = Parameters.ofBody(input);
            Intent intent = Intent.to("client");
            switch (this) {
                case CHAT -> format(choices, body, Requests.chat(body, intent).sampling());
                case COMPLETION ->
                    format(choices, body, Requests.completion(body, intent).sampling());
                case EMBEDDING -> {
                    require(!Requests.embedding(body, intent).texts().isEmpty());
                    var _ = new EmbeddingFormat(body);
                }
                case RELAYED_CHAT, RELAYED_COMPLETION -> {
                    relayed = new RelayedRequest(choices, body);
                    format(choices, body, relayed.sampling);
                }
            }
            body.refuseRest();
        } catch (ApiException e) {
            require(e.status() == 400);
            return false;
        }
        if (relayed != null) {
            // What the model server is sent has only known members, and means the same when it is read again.
            Parameters sent = Parameters.ofBody(relayed.bodyForUsage());
            require(Arrays.equals(new RelayedRequest(choices, sent).bodyForUsage(), relayed.bodyForUsage()));
            sent.refuseRest();
        }
        return true;
    }

    private static void format(Choices choices, Parameters body, Sampling sampling) throws ApiException {
        require(new AnswerFormat(choices, body, sampling, "id").isStreamed() == body.flag("stream"));
    }

    @Override
    public List<byte[]> seeds() {
        String chat = """
                {"model":"m","messages":[{"role":"system","content":"é"},{"role":"user","content":[{"type":"text","text":"a"}]}],\
                "max_completion_tokens":9,"logprobs":true,"top_logprobs":2,"stream":true,"stream_options":{"include_usage":true},"n":1}""";
        return switch (this) {
            case CHAT -> texts(chat);
            case COMPLETION, RELAYED_COMPLETION -> texts("""
                    {"model":"m","prompt":["a"],"temperature":0.7,"top_p":0.9,"top_k":-1,"seed":7,"max_tokens":3,\
                    "stop":["\\n","b"],"logprobs":1,"echo":false,"logit_bias":{},"presence_penalty":0}""");
            case EMBEDDING -> texts("""
                    {"model":"m","input":["a","\\ud83d\\ude00"],"dimensions":8,"encoding_format":"base64"}""");
            case RELAYED_CHAT -> texts(chat, """
                    {"model":"m","messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:,"}},\
                    {"type":"input_audio","input_audio":{"data":"AA==","format":"wav"}}]},\
                    {"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"f","arguments":"{}"}}]},\
                    {"role":"tool","tool_call_id":"c","content":"r"}],"logit_bias":{"12":-1.5},"min_p":0.1}""", """
                    {"model":"m","messages":[{"role":"user","content":"a"}],"reasoning_effort":"low",\
                    "tools":[{"type":"function","function":{"name":"f","strict":true,"parameters":{"a":[1e3],"\\u0062":null}}}],\
                    "tool_choice":{"type":"function","function":{"name":"f"}},"parallel_tool_calls":false,\
                    "response_format":{"type":"json_schema","json_schema":{"name":"s","schema":{}}},\
                    "chat_template_kwargs":{"enable_thinking":true}}""");
        };
    }
}
