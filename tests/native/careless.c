/* Breaks a JNI rule as it loads, to draw a warning from -Xcheck:jni. */
#include <jni.h>

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6);
    (*env)->FindClass(env, "no/such/Class");
    (*env)->GetVersion(env);
    (*env)->ExceptionClear(env);
    return JNI_VERSION_1_6;
}
