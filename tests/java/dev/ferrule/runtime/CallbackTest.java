package dev.ferrule.runtime;

import static dev.ferrule.harness.Expect.assertMentions;
import static dev.ferrule.harness.Expect.assertOwns;
import static dev.ferrule.harness.Expect.collectUntil;
import static dev.ferrule.harness.Expect.pointerAt;
import static dev.ferrule.harness.Expect.refusedAsNull;
import static org.bytedeco.cuda.global.cudart.cuDeviceGetName;
import static org.bytedeco.cuda.global.cudart.cuStreamAddCallback;
import static org.bytedeco.cuda.global.cudart.cuStreamDestroy;
import static org.bytedeco.cuda.global.cudart.cuStreamSynchronize;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Driver;
import dev.ferrule.harness.OnBoth;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.bytedeco.cuda.cudart.CUDA_HOST_NODE_PARAMS_v1;
import org.bytedeco.cuda.cudart.CUhostFn;
import org.bytedeco.cuda.cudart.CUoccupancyB2DSize;
import org.bytedeco.cuda.cudart.CUstreamCallback;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;

/** What upstream's callbacks do right, and ours must do alike. */
class CallbackTest {
    @OnBoth
    void theAddressIsABoxOfCodeAndAWeakReference() {
        CUhostFn callback = Driver.hostFn(() -> { });
        assertOwns(1, callback);
        assertEquals(8, callback.sizeof());
        assertNotEquals(0, Driver.codeOf(callback));
        Pointer reference = new PointerPointer<>(pointerAt(callback.address())).get(1);
        assertSame(callback, Loader.accessGlobalRef(reference));
        assertNotEquals(Driver.codeOf(callback), Driver.codeOf(Driver.hostFn(() -> { })));
    }

    @OnBoth
    void aGetterMakesABoxOfItsOwnEvenForNull() {
        AtomicInteger calls = new AtomicInteger();
        CUhostFn callback = Driver.hostFn(calls::incrementAndGet);
        CUDA_HOST_NODE_PARAMS_v1 node = new CUDA_HOST_NODE_PARAMS_v1();
        assertOwns(1, node.fn());
        assertMentions(assertThrows(NullPointerException.class, () -> node.fn().call(null)).getMessage(),
                "This function pointer address is NULL.");
        refusedAsNull(() -> new CUhostFn(null).call(null));

        try (CUhostFn box = node.fn(callback).fn()) {
            assertNotEquals(callback.address(), box.address());
            assertNull(new PointerPointer<>(pointerAt(box.address())).get(1));
            box.call(null);
        }
        node.fn().call(null);
        assertEquals(2, calls.get());
        assertEquals(0, Driver.codeOf(node.fn(null).fn()));
        assertEquals(0, Driver.codeOf(node.fn(callback).fn(new CUhostFn(null)).fn()));
    }

    @OnBoth
    void argumentsAndResultsKeepTheirBits() {
        CUoccupancyB2DSize shift = Driver.sizeFn(block -> (long) block << 31);
        assertEquals(-3L << 31, new CUoccupancyB2DSize(shift).call(-3));
        assertEquals(2 * (32 + 64 + 96), Driver.askThrice(Driver.sizeFn(block -> 2L * block)));
        assertEquals(0, Driver.askThrice(null));
    }

    @OnBoth
    void aNativeThreadIsAttachedAsADaemonUntilItEnds() throws InterruptedException {
        CUstream_st stream = Driver.stream();
        List<Object> seen = new ArrayList<>();
        List<Thread> threads = new ArrayList<>();
        CUstreamCallback callback = new CUstreamCallback() {
            @Override
            public void call(CUstream_st from, int status, Pointer data) {
                seen.add(Arrays.asList(from.getClass(), from.address(), status, data));
                threads.add(Thread.currentThread());
            }
        };
        assertEquals(0, cuStreamAddCallback(stream, callback, pointerAt(8).position(1), 0));
        assertEquals(0, cuStreamAddCallback(stream, callback, null, 0));
        assertEquals(0, cuStreamSynchronize(stream));
        assertEquals(List.of(Arrays.asList(CUstream_st.class, stream.address(), 0, pointerAt(9)),
                Arrays.asList(CUstream_st.class, stream.address(), 0, null)), seen);

        Thread thread = threads.get(0);
        assertSame(thread, threads.get(1));
        assertTrue(thread.isDaemon() && thread.isAlive());
        assertTrue(thread.getName().matches("JavaCPP Thread ID \\d+"), thread.getName());
        assertEquals("main", thread.getThreadGroup().getName());
        assertNull(thread.getContextClassLoader());
        assertEquals(0, cuStreamDestroy(stream));
        collectUntil("the thread is detached", () -> !thread.isAlive());
        Reference.reachabilityFence(callback);
    }

    @OnBoth
    void aCallbackMayCallCWithArraysOfItsOwn() {
        CUoccupancyB2DSize inner = Driver.sizeFn(block -> (long) Driver.bytesSeen("x".repeat(block)).length);
        CUoccupancyB2DSize outer = Driver.sizeFn(block -> {
            byte[] large = new byte[block << 12];
            assertEquals(0, cuDeviceGetName(large, large.length, 0));
            return (long) Driver.askThrice(inner) + large[0];
        });
        assertEquals(3 * (192 + 'S'), Driver.askThrice(outer));
    }

    @OnBoth
    void aCallbackThatCNeverGotIsCollected() throws InterruptedException {
        WeakReference<CUhostFn> dropped = new WeakReference<>(Driver.hostFn(() -> { }));
        collectUntil("the callback is freed", () -> dropped.get() == null && Pointer.totalCount() == 0);
    }
}
