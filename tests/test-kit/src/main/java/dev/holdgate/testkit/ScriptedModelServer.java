package dev.holdgate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * A model server on loopback that may say anything at all. A request's prompt, up to any space, names the script that answers
 * it. Its one model is {@code m}.
 */
public final class ScriptedModelServer implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final ServerSocket listener = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress());
    private final Map<String, Script> scripts = new ConcurrentHashMap<>();
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();

    /** Answers one request. The connection is closed when it returns. */
    public interface Script {
        void answer(Call call) throws Exception;
    }

    public ScriptedModelServer() throws IOException {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                while (true) {
                    Socket socket = listener.accept();
                    Thread.startVirtualThread(() -> serve(socket));
                }
            } catch (IOException _) {
                // It has been closed.
            }
        });
    }

    public String url() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    public ScriptedModelServer on(String name, Script script) {
        scripts.put(name, script);
        return this;
    }

    /** Returns the requests for answers so far. It may be cleared. */
    public Queue<Call> calls() {
        return calls;
    }

    private void serve(Socket socket) {
        try (socket) {
            socket.setSendBufferSize(8192);
            InputStream in = new BufferedInputStream(socket.getInputStream(), 1024);
            StringBuilder head = new StringBuilder();
            for (int next; head.indexOf("\r\n\r\n", head.length() - 4) < 0; head.append((char) next)) {
                if ((next = in.read()) < 0) {
                    return;
                }
            }
            if (head.toString().startsWith("GET ")) {
                new Call(socket, head.toString(), JSON.missingNode())
                        .json(200, "{'data':[{'id':'m','owned_by':'LEAK'}]}");
                return;
            }
            int length = Integer.parseInt(head.toString().replaceFirst("(?is).*Content-Length: (\\d+).*", "$1"));
            Call call = new Call(socket, head.toString(), JSON.readTree(in.readNBytes(length)));
            calls.add(call);
            requireNonNull(scripts.get(call.prompt().split(" ", 2)[0])).answer(call);
        } catch (Exception _) {
            // Holdgate has hung up.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    /** One request. In the JSON that its methods take, an apostrophe stands for a quotation mark. */
    public static final class Call {
        private final Socket socket;
        private final String head;
        private final JsonNode body;
        private boolean streaming;

        Call(Socket socket, String head, JsonNode body) {
            this.socket = socket;
            this.head = head;
            this.body = body;
        }

        public String head() {
            return head;
        }

        public JsonNode body() {
            return body;
        }

        public String prompt() {
            return body.path("prompt")
                    .asText(body.at("/input/0")
                            .asText(body.at("/messages/0/content").asText()));
        }

        public boolean isOver() {
            return socket.isClosed();
        }

        /** Returns once Holdgate has closed the connection. */
        public void awaitHangUp() throws IOException {
            var _ = socket.getInputStream().read();
        }

        public Call raw(String text) throws IOException {
            socket.getOutputStream().write(text.getBytes(UTF_8));
            return this;
        }

        public void json(int status, String json) throws IOException {
            String text = json.replace('\'', '"');
            raw("HTTP/1.1 " + status
                    + " LEAK\r\nX-Leak: LEAK\r\nRetry-After: 7777\r\nContent-Type: application/json\r\nContent-Length: "
                    + text.getBytes(UTF_8).length + "\r\n\r\n" + text);
        }

        /** Sends part of an event stream. */
        public Call chunk(String text) throws IOException {
            String start = streaming
                    ? ""
                    : "HTTP/1.1 200 LEAK\r\nSet-Cookie: LEAK\r\nContent-Type: text/event-stream; x=LEAK\r\nTransfer-Encoding: chunked\r\n\r\n";
            streaming = true;
            return raw(start + Integer.toHexString(text.getBytes(UTF_8).length) + "\r\n" + text + "\r\n");
        }

        public Call event(String json) throws IOException {
            return chunk("data: " + json.replace('\'', '"') + "\n\n");
        }

        public Call delta(String json) throws IOException {
            return event("{'id':'LEAK','model':'LEAK','created':7777,'choices':[{'index':0,'delta':" + json + "}]}");
        }

        public Call say(String... pieces) throws IOException {
            for (String piece : pieces) {
                delta("{'content':'" + piece + "'}");
            }
            return this;
        }

        /** Ends the stream as OpenAI does. */
        public void finish(String reason, long promptTokens, long completionTokens) throws IOException {
            event("{'choices':[{'index':0,'delta':{},'finish_reason':'" + reason + "'}]}");
            event("{'choices':[],'usage':{'prompt_tokens':" + promptTokens + ",'completion_tokens':" + completionTokens
                    + ",'total_tokens':7777}}");
            event("[DONE]").raw("0\r\n\r\n");
        }

        public void finish() throws IOException {
            finish("stop", 3, 9);
        }
    }
}
