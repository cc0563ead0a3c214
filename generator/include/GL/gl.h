/* CUDA's OpenGL headers need only these two types, and no wheel has them. */
typedef unsigned int GLenum;
typedef unsigned int GLuint;
