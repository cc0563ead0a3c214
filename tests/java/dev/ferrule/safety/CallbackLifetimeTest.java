package dev.ferrule.safety;

import static dev.ferrule.harness.Expect.collect;
import static dev.ferrule.harness.Expect.collectUntil;
import static dev.ferrule.harness.Threads.together;
import static org.bytedeco.cuda.global.cudart.cuGraphAddHostNode;
import static org.bytedeco.cuda.global.cudart.cuGraphInstantiate;
import static org.bytedeco.cuda.global.cudart.cuGraphLaunch;
import static org.bytedeco.cuda.global.cudart.cuLaunchHostFunc;
import static org.bytedeco.cuda.global.cudart.cuStreamBeginCapture;
import static org.bytedeco.cuda.global.cudart.cuStreamDestroy;
import static org.bytedeco.cuda.global.cudart.cuStreamEndCapture;
import static org.bytedeco.cuda.global.cudart.cuStreamSynchronize;
import static org.bytedeco.cuda.global.cudart.cudaLaunchHostFunc;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Driver;
import dev.ferrule.harness.OnOurs;
import dev.ferrule.harness.Presets;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.With;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudart.CUDA_HOST_NODE_PARAMS_v1;
import org.bytedeco.cuda.cudart.CUgraphExec_st;
import org.bytedeco.cuda.cudart.CUgraphNode_st;
import org.bytedeco.cuda.cudart.CUgraph_st;
import org.bytedeco.cuda.cudart.CUhostFn;
import org.bytedeco.cuda.cudart.CUoccupancyB2DSize;
import org.bytedeco.cuda.cudart.CUstreamCallback;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.cudart.cudaHostFn_t;
import org.bytedeco.cuda.cudart.cudaStreamCallback_t;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.nvjpeg.nvjpegDevAllocator_t;
import org.bytedeco.cuda.nvjpeg.tDevFree;
import org.bytedeco.javacpp.FunctionPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;

/** However many callbacks there are and whenever they are dropped or closed, C reaches the right one. */
class CallbackLifetimeTest {
    /** A function that queues callbacks, with a stream of its own. */
    private record Queue(Method function, CUstream_st stream) {
        Pointer add(Runnable body) {
            Pointer callback = callback(function.getParameterTypes()[1], body);
            Object[] arguments = Arrays.copyOf(new Object[] {stream, callback, null, 0}, function.getParameterCount());
            assertEquals(0, assertDoesNotThrow(() -> function.invoke(null, arguments)));
            return callback;
        }

        void finish() {
            assertEquals(0, cuStreamSynchronize(stream));
        }
    }

    static <P> P queued(P callback, Function<P, Integer> queue) {
        assertEquals(0, queue.apply(callback));
        return callback;
    }

    /** A callback of any type that a stream takes. */
    private static Pointer callback(Class<?> type, Runnable body) {
        if (type == CUstreamCallback.class) {
            return new CUstreamCallback() {
                @Override
                public void call(CUstream_st stream, int status, Pointer data) {
                    body.run();
                }
            };
        } else if (type == cudaStreamCallback_t.class) {
            return new cudaStreamCallback_t() {
                @Override
                public void call(CUstream_st stream, int status, Pointer data) {
                    body.run();
                }
            };
        }
        return type == CUhostFn.class ? Driver.hostFn(body) : runtimeHostFn(body);
    }

    private static cudaHostFn_t runtimeHostFn(Runnable body) {
        return new cudaHostFn_t() {
            @Override
            public void call(Pointer data) {
                body.run();
            }
        };
    }

    /** One for each function that queues a callback to run once. */
    private static List<Queue> queues() {
        List<Queue> queues = Stream.of(cudart.class.getMethods())
                .filter(method -> method.getName().matches("cu(da)?(LaunchHostFunc|StreamAddCallback)(_v2)?"))
                .map(method -> new Queue(method, Driver.stream())).toList();
        assertTrue(queues.size() >= 4);
        return queues;
    }

    @OnOurs
    void aThousandLiveCallbacksEachReachTheirOwnObject() {
        for (Queue queue : queues()) {
            List<Integer> ran = new ArrayList<>();
            List<Pointer> live = IntStream.range(0, 1000).mapToObj(i -> queue.add(() -> ran.add(i))).toList();
            queue.finish();
            assertEquals(IntStream.range(0, 1000).boxed().toList(), ran);
            live.forEach(Pointer::close);
        }
    }

    @OnOurs
    @With(cuda = With.Cuda.NONE)
    void everyCallbackClassHasMoreThanTenEntryPoints() throws Throwable {
        List<Class<? extends Pointer>> types =
                Presets.classes().stream().filter(FunctionPointer.class::isAssignableFrom).toList();
        assertEquals(Project.forThisLine(Map.of("13.3", 38, "13.1", 33, "12.9", 32, "12.6", 25),
                Map.of("13.3", 33, "13.1", 28, "12.9", 27, "12.6", 25)), types.size());
        List<Pointer> live = new ArrayList<>();
        Set<Long> entries = new HashSet<>(Set.of(0L));
        for (Class<? extends Pointer> type : types) {
            Constructor<? extends Pointer> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            for (int i = 0; i < 12; i++) {
                FunctionPointer callback = (FunctionPointer) constructor.newInstance();
                live.add(callback);
                assertTrue(entries.add(Driver.codeOf(callback)), type.getName());
            }
        }
        live.forEach(Pointer::close);
    }

    @OnOurs
    void eightThreadsEachReachTheirOwnCallbacks() throws Exception {
        together(8, () -> {
            CUstream_st stream = Driver.stream();
            for (int round = 0; round < 500; round++) {
                AtomicInteger calls = new AtomicInteger();
                try (CUhostFn queued = Driver.hostFn(() -> calls.addAndGet(100));
                        CUoccupancyB2DSize direct = Driver.sizeFn(block -> (long) calls.incrementAndGet())) {
                    assertEquals(0, cuLaunchHostFunc(stream, queued, null));
                    assertEquals(1 + 2 + 3, Driver.askThrice(direct));
                    assertEquals(0, cuStreamSynchronize(stream));
                }
                assertEquals(103, calls.get());
            }
            assertEquals(0, cuStreamDestroy(stream));
        });
    }

    @OnOurs
    void aQueuedCallbackThatIsDroppedRunsOnceAndIsThenCollected() throws InterruptedException {
        List<Queue> queues = queues();
        AtomicInteger calls = new AtomicInteger();
        queues.forEach(queue -> queue.add(calls::incrementAndGet));
        collect();
        queues.forEach(Queue::finish);
        assertEquals(queues.size(), calls.get());
        collectUntil("the callbacks are let go", () -> Pointer.totalCount() == 0);
    }

    @OnOurs
    void aQueuedCallbackThatIsClosedStillRunsAndNoStrangerDoes() throws InterruptedException {
        List<Queue> queues = queues();
        List<String> ran = new ArrayList<>();
        queues.forEach(queue -> queue.add(() -> ran.add("closed")).close());
        collect();
        List<CUhostFn> strangers = Stream.generate(() -> Driver.hostFn(() -> ran.add("stranger"))).limit(5000).toList();
        queues.forEach(Queue::finish);
        assertEquals(Collections.nCopies(queues.size(), "closed"), ran);
        strangers.forEach(Pointer::close);
    }

    @OnOurs
    void aCallbackQueuedSeveralTimesLivesUntilItsLastRun() throws InterruptedException {
        List<CUstream_st> streams = List.of(Driver.stream(), Driver.stream(), Driver.stream());
        AtomicInteger calls = new AtomicInteger();
        try (CUhostFn callback = Driver.hostFn(calls::incrementAndGet)) {
            streams.forEach(stream -> assertEquals(0, cuLaunchHostFunc(stream, callback, null)));
        }
        for (CUstream_st stream : streams) {
            collect();
            assertEquals(0, cuStreamSynchronize(stream));
        }
        assertEquals(3, calls.get());
    }

    @OnOurs
    void callingAQueuedCallbackDirectlyDoesNotUseUpItsTurn() throws InterruptedException {
        CUstream_st stream = Driver.stream();
        AtomicInteger calls = new AtomicInteger();
        new CUhostFn(queued(Driver.hostFn(calls::incrementAndGet), fn -> cuLaunchHostFunc(stream, fn, null)))
                .call(null);
        collect();
        assertEquals(0, cuStreamSynchronize(stream));
        assertEquals(2, calls.get());
    }

    @OnOurs
    void aDirectCallThatIsRefusedLeavesNoTurnBehind() throws InterruptedException {
        CUstream_st stream = Driver.stream();
        IntPointer closed = new IntPointer(2).position(1);
        closed.close();
        assertThrows(NullPointerException.class, () -> new CUhostFn(
                queued(Driver.hostFn(() -> { }), fn -> cuLaunchHostFunc(stream, fn, null))).call(closed));
        assertEquals(0, cuStreamSynchronize(stream));
        collectUntil("the callback is let go", () -> Pointer.totalCount() == 0);
    }

    @OnOurs
    void aCallbackQueuedThroughACastIsKeptToo() throws InterruptedException {
        CUstream_st stream = Driver.stream();
        AtomicInteger calls = new AtomicInteger();
        assertEquals(0, cuLaunchHostFunc(stream, new CUhostFn(Driver.hostFn(calls::incrementAndGet)), null));
        collect();
        assertEquals(0, cuStreamSynchronize(stream));
        assertEquals(1, calls.get());
    }

    @OnOurs
    void aCallbackMayCloseItself() {
        CUstream_st stream = Driver.stream();
        List<Pointer> self = new ArrayList<>();
        self.add(queued(Driver.hostFn(() -> self.get(0).close()), fn -> cuLaunchHostFunc(stream, fn, null)));
        assertEquals(0, cuStreamSynchronize(stream));
        assertTrue(self.get(0).isNull());
    }

    @OnOurs
    void aCallbackThatCRefusedOrUsedOnlyDuringTheCallIsLetGo() throws InterruptedException {
        assertEquals(1, cuLaunchHostFunc(null, Driver.hostFn(() -> { }), null));
        assertEquals(3, Driver.askThrice(Driver.sizeFn(block -> {
            System.gc();
            return 1L;
        })));
        collectUntil("the callbacks are let go", () -> Pointer.totalCount() == 0);
    }

    @OnOurs
    void aDroppedCallbackInAGraphRunsOnEveryLaunch() throws InterruptedException {
        CUstream_st stream = Driver.stream();
        CUgraph_st graph = new CUgraph_st();
        List<String> ran = new ArrayList<>();
        assertEquals(0, cuStreamBeginCapture(stream, 0));
        assertEquals(0, cuLaunchHostFunc(stream, Driver.hostFn(() -> ran.add("captured")), null));
        assertEquals(0, cudaLaunchHostFunc(stream, runtimeHostFn(() -> ran.add("by the runtime")), null));
        assertEquals(0, cuStreamEndCapture(stream, graph));
        try (CUDA_HOST_NODE_PARAMS_v1 node = new CUDA_HOST_NODE_PARAMS_v1()) {
            node.fn(Driver.hostFn(() -> ran.add("added")));
            assertEquals(0, cuGraphAddHostNode(new CUgraphNode_st(), graph, null, 0, node));
        }
        CUgraphExec_st executable = new CUgraphExec_st();
        assertEquals(0, cuGraphInstantiate(executable, graph, 0));
        for (int round = 0; round < 3; round++) {
            collect();
            ran.clear();
            assertEquals(0, cuGraphLaunch(executable, stream));
            assertEquals(0, cuStreamSynchronize(stream));
            assertEquals(List.of("captured", "by the runtime", "added"), ran);
        }
    }

    @OnOurs
    @With(cuda = With.Cuda.NONE, reports = "tDevFree")
    void aClosedCallbackInAStructGivesCZero() {
        nvjpegDevAllocator_t allocator = new nvjpegDevAllocator_t();
        try (tDevFree free = new tDevFree() {
            @Override
            public int call(Pointer memory) {
                return 5;
            }
        }) {
            assertEquals(5, allocator.dev_free(free).dev_free().call(null));
        }
        assertEquals(0, allocator.dev_free().call(null));
    }
}
