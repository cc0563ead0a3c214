package dev.ferrule.safety;

import static dev.ferrule.harness.Expect.collect;
import static dev.ferrule.harness.Expect.collectUntil;
import static dev.ferrule.harness.Expect.pointerAt;
import static dev.ferrule.safety.CallbackLifetimeTest.queued;
import static dev.ferrule.safety.CallbackReleaseTest.assertKept;
import static dev.ferrule.safety.CallbackReleaseTest.assertLetGo;
import static dev.ferrule.safety.CallbackReleaseTest.given;
import static org.bytedeco.cuda.global.cudart.cuInit;
import static org.bytedeco.cuda.global.cudart.cuLogsRegisterCallback;
import static org.bytedeco.cuda.global.cudart.cuLogsUnregisterCallback;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrule.harness.OnOurs;
import dev.ferrule.harness.With;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudart.CUlogsCallback;
import org.bytedeco.cuda.cudart.CUlogsCallbackEntry_st;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;

/** Callbacks that stay registered, with the driver's log as the example. CUDA 12.6 lacks it. */
class DriverLogTest {
    @OnOurs
    void aRegisteredCallbackIsLetGoWhenItIsUnregistered() throws InterruptedException {
        CUlogsCallbackEntry_st handle = new CUlogsCallbackEntry_st();
        Reference<Pointer> logger = given((Pointer) new CUlogsCallback() { },
                callback -> cuLogsRegisterCallback((CUlogsCallback) callback, null, handle));
        assertEquals(1, cuLogsUnregisterCallback(new CUlogsCallbackEntry_st(pointerAt(64))));
        assertKept(logger);
        assertEquals(0, cuLogsUnregisterCallback(handle));
        assertLetGo(logger);
    }

    @OnOurs
    @With(reports = {"CUlogsCallback", "closed"})
    void aRegisteredCallbackLivesUntilItIsClosedAndIsThenReported() throws InterruptedException {
        List<String> ran = new ArrayList<>();
        Function<String, CUlogsCallback> logger = name -> new CUlogsCallback() {
            @Override
            public void call(Pointer data, int level, BytePointer message, long length) {
                ran.add(name + ": " + message.getString());
            }
        };
        WeakReference<Pointer> registered = new WeakReference<>(
                queued(logger.apply("registered"), fn -> cuLogsRegisterCallback(fn, null, null)));
        collect();
        assertEquals(1, cuInit(1));
        registered.get().close();
        collectUntil("the closed callback is let go", () -> registered.get() == null);
        List<CUlogsCallback> strangers = Stream.generate(() -> logger.apply("stranger")).limit(5000).toList();
        assertEquals(1, cuInit(1));
        assertEquals(List.of("registered: flags must be 0"), ran);
        strangers.forEach(Pointer::close);
    }
}
