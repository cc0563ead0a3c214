package dev.ferrule.safety;

import static dev.ferrule.harness.Expect.collect;
import static dev.ferrule.harness.Expect.collectUntil;
import static dev.ferrule.harness.Expect.pointerAt;
import static org.bytedeco.cuda.global.cublas.cublasGetLoggerCallback;
import static org.bytedeco.cuda.global.cublas.cublasSetLoggerCallback;
import static org.bytedeco.cuda.global.cudart.cuCtxDestroy;
import static org.bytedeco.cuda.global.cudart.cuCtxGetCurrent;
import static org.bytedeco.cuda.global.cudart.cuGraphAddHostNode;
import static org.bytedeco.cuda.global.cudart.cuGraphCreate;
import static org.bytedeco.cuda.global.cudart.cuLaunchHostFunc;
import static org.bytedeco.cuda.global.cudart.cuMemsetD8Async;
import static org.bytedeco.cuda.global.cudart.cuStreamSynchronize;
import static org.bytedeco.cuda.global.cudart.cuUserObjectCreate;
import static org.bytedeco.cuda.global.cudart.cuUserObjectRelease;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import dev.ferrule.harness.Driver;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnOurs;
import dev.ferrule.harness.StandIn;
import dev.ferrule.harness.With;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.bytedeco.cuda.cublas.cublasLogCallback;
import org.bytedeco.cuda.cudart.CUDA_HOST_NODE_PARAMS_v1;
import org.bytedeco.cuda.cudart.CUctx_st;
import org.bytedeco.cuda.cudart.CUgraphNode_st;
import org.bytedeco.cuda.cudart.CUgraph_st;
import org.bytedeco.cuda.cudart.CUhostFn;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.cudart.CUuserObject_st;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;

/** A callback is kept for as long as its header says that C may call it, and no longer. */
class CallbackReleaseTest {
    /** Gives a callback to C, and keeps only a weak reference to it. */
    static <P extends Pointer> Reference<P> given(P callback, ToIntFunction<P> call) {
        assertEquals(0, call.applyAsInt(callback));
        return new WeakReference<>(callback);
    }

    static void assertKept(Reference<?> callback) throws InterruptedException {
        collect();
        assertNotNull(callback.get());
    }

    static void assertLetGo(Reference<?> callback) throws InterruptedException {
        collectUntil("the callback is let go", () -> callback.get() == null);
    }

    @OnOurs
    void aDestructorIsLetGoOnceItHasRunAndItsThreadIsDetached() throws InterruptedException {
        for (int round = 0; round < 3; round++) {
            List<Thread> threads = new ArrayList<>();
            CUuserObject_st object = new CUuserObject_st();
            Reference<CUhostFn> destructor = given(Driver.hostFn(() -> threads.add(Thread.currentThread())),
                    callback -> cuUserObjectCreate(object, null, callback, 1, 1));
            assertKept(destructor);
            assertEquals(0, cuUserObjectRelease(object, 1));
            assertEquals(1, threads.size());
            assertFalse(threads.get(0).isAlive());
            assertLetGo(destructor);
        }
    }

    @OnOurs
    void aHostFunctionThatAFailedContextSkipsIsLetGo() throws InterruptedException {
        CUstream_st stream = Driver.stream();
        Reference<CUhostFn> skipped = given(Driver.hostFn(() -> { }), fn -> cuLaunchHostFunc(stream, fn, null));
        skipped.get().close();
        assertEquals(0, cuMemsetD8Async(0, (byte) 0, 1, stream));
        assertKept(skipped);
        assertEquals(700, cuStreamSynchronize(stream));
        assertLetGo(skipped);
    }

    @OnOurs
    void aHostFunctionGoesWithItsOwnContext() throws InterruptedException {
        Reference<CUhostFn> queued = given(Driver.hostFn(() -> { }), fn -> cuLaunchHostFunc(Driver.stream(), fn, null));
        assertEquals(0, cuCtxDestroy(new CUctx_st(pointerAt(64))));
        assertKept(queued);
        CUctx_st current = new CUctx_st();
        assertEquals(0, cuCtxGetCurrent(current));
        assertEquals(0, cuCtxDestroy(current));
        assertLetGo(queued);
    }

    @OnOurs
    @With(cuda = With.Cuda.WHEELS)
    void aLoggerIsLetGoWhenItIsReplacedUnlessItWasFetched() throws InterruptedException {
        List<Reference<cublasLogCallback>> loggers = new ArrayList<>();
        cublasLogCallback fetched = new cublasLogCallback() { };
        for (int i = 0; i < 3; i++) {
            loggers.add(given(new cublasLogCallback() { }, logger -> cublasSetLoggerCallback(logger)));
            if (i == 1) {
                assertEquals(0, cublasGetLoggerCallback(fetched));
            }
        }
        assertLetGo(loggers.get(0));
        assertKept(loggers.get(1));
        assertKept(loggers.get(2));
    }

    @Test
    void aDriverWithNoCaptureQueryStillTakesHostFunctions() {
        Jvm.ferrule().libraries(StandIn.compile("driver.c", StandIn.soname("cuda"), "-DNO_CAPTURE_QUERY"),
                StandIn.empty(StandIn.soname("cudart"))).run(() -> {
                    CUstream_st stream = Driver.stream();
                    List<String> ran = new ArrayList<>();
                    assertEquals(0, cuLaunchHostFunc(stream, Driver.hostFn(() -> ran.add("once")), null));
                    collect();
                    assertEquals(0, cuStreamSynchronize(stream));
                    assertEquals(List.of("once"), ran);
                });
    }

    @OnOurs
    void aStoredCallbackLivesAsLongAsItsStructOrACopyOfThat() throws InterruptedException {
        CUDA_HOST_NODE_PARAMS_v1 node = new CUDA_HOST_NODE_PARAMS_v1();
        Reference<CUhostFn> replaced = given(Driver.hostFn(Thread::yield), fn -> node.fn(fn) == node ? 0 : 1);
        assertKept(replaced);
        Reference<CUhostFn> copied = given(Driver.hostFn(Thread::yield), fn -> node.fn(fn) == node ? 0 : 1);
        assertLetGo(replaced);
        Pointer copy = new CUDA_HOST_NODE_PARAMS_v1().put(node);
        node.close();
        assertKept(copied);
        Reference.reachabilityFence(copy);
        copy = null;
        assertLetGo(copied);
    }

    @OnOurs
    void aStoredCallbackThatCHasSeenLivesUntilItIsClosed() throws InterruptedException {
        CUgraph_st graph = new CUgraph_st();
        assertEquals(0, cuGraphCreate(graph, 0));
        for (int round = 0; round < 2; round++) {
            Reference<CUhostFn> seen = given(Driver.hostFn(Thread::yield), fn -> {
                try (CUDA_HOST_NODE_PARAMS_v1 node = new CUDA_HOST_NODE_PARAMS_v1().fn(fn)) {
                    return cuGraphAddHostNode(new CUgraphNode_st(), graph, (CUgraphNode_st) null, 0, node);
                }
            });
            assertKept(seen);
            seen.get().close();
            assertLetGo(seen);
        }
    }
}
