import org.springframework.ai.chat.client.ChatClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

@RestController
class ChatController {
    private final ChatClient client;

    ChatController(ChatClient.Builder builder) {
        client = builder.build();
    }

    @GetMapping("/chat")
    Flux<String> chat(@RequestParam String question) {
        return client.prompt(question).stream().content();
    }
}
