//! The frame scheduler of cocos2d-x behind a C ABI.
