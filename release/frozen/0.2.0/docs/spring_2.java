import dev.holdgate.boot.IntentCustomizer;
import org.slf4j.MDC;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration
class Tenants {
    @Bean
    IntentCustomizer tenants() {
        return intent -> {
            String tenant = MDC.get("tenant");
            return tenant == null ? intent : intent.tenant(tenant).label("tier", "free");
        };
    }
}
