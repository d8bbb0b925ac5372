package dev.holdgate.boot;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import org.springframework.http.HttpHeaders;
import org.springframework.web.filter.OncePerRequestFilter;

/** Marks a thread as its request's for as long as it is, and answers for the denials that the application lets through. */
final class HoldgateServletFilter extends OncePerRequestFilter {
    private final RequestIntents intents;

    HoldgateServletFilter(RequestIntents intents) {
        this.intents = intents;
    }

    /** The failure of a stream that a controller returned comes in a second dispatch. */
    @Override
    protected boolean shouldNotFilterAsyncDispatch() {
        return false;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        RequestScope outer = RequestScope.CURRENT.get();
        RequestScope.enter(intents.live());
        try {
            chain.doFilter(request, response);
        } catch (ServletException | IOException | RuntimeException failure) {
            Problem problem = Problem.in(failure).orElse(null);
            // Once some has been sent, only a broken connection tells the client that it is not all.
            if (problem == null || response.isCommitted()) {
                throw failure;
            }
            problem.logUnlessAnAct();
            send(problem, response);
        } finally {
            RequestScope.enter(outer);
        }
    }

    /** Only a reset frees a response whose writer has been taken, but headers such as those of CORS must stay. */
    private static void send(Problem problem, HttpServletResponse response) throws IOException {
        HttpHeaders kept = new HttpHeaders();
        for (String name : response.getHeaderNames()) {
            kept.put(name, new ArrayList<>(response.getHeaders(name)));
        }
        kept.clearContentHeaders();
        kept.remove(HttpHeaders.TRANSFER_ENCODING);
        kept.setAll(problem.headers());
        response.reset();
        response.setStatus(problem.status().value());
        kept.forEach((name, values) -> values.forEach(value -> response.addHeader(name, value)));
        response.getOutputStream().write(problem.body());
    }
}
