package dev.ferrule.gpu;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cudart.cuLaunchHostFunc;
import static org.bytedeco.cuda.global.cudart.cuStreamSynchronize;
import static org.bytedeco.cuda.global.cudart.cudaGraphLaunch;
import static org.bytedeco.cuda.global.cudart.cudaStreamBeginCapture;
import static org.bytedeco.cuda.global.cudart.cudaStreamCaptureModeGlobal;
import static org.bytedeco.cuda.global.cudart.cudaStreamEndCapture;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.bytedeco.cuda.cudart.CUgraphExec_st;
import org.bytedeco.cuda.cudart.CUgraph_st;
import org.bytedeco.cuda.cudart.CUhostFn;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerScope;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Host functions on the real driver's thread: any number of them, whatever becomes of their Java objects. */
class StreamCallbackTest extends OnGpu {
    private final List<Object> calls = Collections.synchronizedList(new ArrayList<>());
    private final List<Throwable> uncaught = new CopyOnWriteArrayList<>();
    private final Thread.UncaughtExceptionHandler usualHandler = Thread.getDefaultUncaughtExceptionHandler();
    private CUstream_st stream;

    @BeforeEach
    void openStream() {
        stream = newStream();
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> uncaught.add(e));
    }

    @AfterEach
    void restoreHandler() {
        Thread.setDefaultUncaughtExceptionHandler(usualHandler);
    }

    @Test
    void eachOfAThousandLiveCallbacksReachesItsOwnObject() {
        List<Integer> numbers = IntStream.range(0, 1000).boxed().toList();

        numbers.stream().map(this::recorder).toList().forEach(this::queue);

        assertEquals(numbers, finish());
    }

    @Test
    void droppedCallbackOutlivesACollection() {
        whileStreamWaits(() -> {
            queue(dropped(recorder("dropped")));
            System.gc();
            recorder("stranger");
        });

        assertEquals(List.of("dropped"), finish());
    }

    @Test
    void callbackClosedWhileQueuedRunsOrIsReportedButIsNeverMistakenForAnother() {
        whileStreamWaits(() -> {
            try (CUhostFn closed = recorder("closed")) {
                queue(closed);
            }
            recorder("stranger");
            queue(recorder("later"));
        });

        if (!finish().equals(List.of("closed", "later"))) {
            assertEquals(List.of("later"), calls);
            assertTrue(uncaught.toString().contains("CUhostFn"), "the report names the type: " + uncaught);
        }
    }

    @Test
    void droppedCallbackCapturedInAGraphRunsOnEveryLaunch() {
        check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        queue(dropped(recorder("captured")));
        CUgraph_st graph = new CUgraph_st();
        check(cudaStreamEndCapture(stream, graph));
        CUgraphExec_st executable = instantiate(graph);

        for (int launches = 1; launches <= 5; launches++) {
            System.gc();
            recorder("stranger");
            check(cudaGraphLaunch(executable, stream));
            assertEquals(Collections.nCopies(launches, "captured"), finish());
        }
    }

    @Test
    void exceptionOnTheDriversThreadGoesToTheUncaughtHandlerAtOnce() {
        RuntimeException failure = new IllegalStateException("thrown on the driver's thread");

        queue(hostFunction(() -> {
            throw failure;
        }));
        queue(hostFunction(() -> calls.addAll(uncaught)));
        queue(recorder("later"));

        assertEquals(List.of(failure, "later"), finish());
    }

    /** Holds the stream back, so that nothing that {@code work} queues can start before it returns. */
    private void whileStreamWaits(Runnable work) {
        Semaphore gate = new Semaphore(0);
        queue(hostFunction(gate::acquireUninterruptibly));
        try {
            work.run();
        } finally {
            gate.release();
        }
    }

    private void queue(CUhostFn callback) {
        check(cuLaunchHostFunc(stream, callback, null));
    }

    private List<Object> finish() {
        check(cuStreamSynchronize(stream));
        return calls;
    }

    private CUhostFn recorder(Object name) {
        return hostFunction(() -> calls.add(name));
    }

    /** Takes a callback out of the test's scope without closing it, so that the test keeps no reference to it. */
    private static CUhostFn dropped(CUhostFn callback) {
        PointerScope.getInnerScope().detach(callback.retainReference());
        return callback;
    }

    private static CUhostFn hostFunction(Runnable body) {
        return new CUhostFn() {
            @Override
            public void call(Pointer userData) {
                body.run();
            }
        };
    }
}
