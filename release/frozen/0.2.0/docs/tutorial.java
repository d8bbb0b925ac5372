import com.sun.net.httpserver.*;
import dev.holdgate.*;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;

final Map<String, String> tenants = Map.of("key-1", "acme", "key-2", "globex");

void main() throws IOException {
    Egress egress = Egress.builder()
            .backend(Backends.cpu())
            .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
            .build();
    Runtime.getRuntime().addShutdownHook(new Thread(egress::close));

    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 8080), 0);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext("/chat", request -> chat(egress, request));
    server.start();
    IO.println("listening on port " + server.getAddress().getPort());
}

void chat(Egress egress, HttpExchange request) throws IOException {
    String tenant = tenants.get(String.valueOf(request.getRequestHeaders().getFirst("X-Key")));
    if (tenant == null) {
        reply(request, 401, "Unknown key.");
        return;
    }
    var answer = new ByteArrayOutputStream();
    Intent intent = Intent.to("client").purpose("chat").tenant(tenant)
            .into(Destination.channel(Channels.newChannel(answer)));
    try (TextStream stream = egress.stream(intent)) {
        for (String token : List.of("Write to ", "jo@exa", "mple.org", " today.")) {
            stream.write(token);
        }
        stream.finish();
        reply(request, 200, answer.toString(StandardCharsets.UTF_8));
    } catch (StreamCutException cut) {
        reply(request, cut.denial().retry() instanceof Retry.After ? 429 : 403, cut.denial().outward());
    }
}

void reply(HttpExchange request, int status, String text) throws IOException {
    try (request) {
        request.sendResponseHeaders(status, 0);
        request.getResponseBody().write((text + "\n").getBytes(StandardCharsets.UTF_8));
    }
}
